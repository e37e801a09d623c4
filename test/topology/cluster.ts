import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startDaemon } from '../support/daemon.js';
import { startNginx } from '../support/nginx.js';
import { freePort, startRedis } from '../support/redis.js';
import { composeServices, ROOT, SECRETS } from './compose.js';
import { startPostgres } from './postgres.js';

const FROM_SOURCE = ['-r', './test/support/register.cjs'];

interface Program {
  command: string[];
  cwd: string;
  env: Record<string, string>;
}

const SOURCE: Program = { command: [process.execPath, ...FROM_SOURCE, 'sample/main.ts'], cwd: ROOT, env: {} };

async function startShop({ command, cwd, env }: Program, settings: Record<string, string>) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const all = { PATH: process.env.PATH, ...env, ...settings, HOST: '127.0.0.1', PORT: String(port) };
  const isHealthy = async () => (await fetch(`http://${address}/health`)).ok;
  return { address, env: all, ...(await startDaemon(command, { cwd, env: all }, isHealthy)) };
}

/** The services of the Compose file as local processes, with its settings and other addresses. */
export async function startCluster(program = SOURCE) {
  const services = composeServices();
  const cleanups: (() => Promise<void>)[] = [];
  const stop = async () => {
    while (cleanups.length > 0) await cleanups.pop()!();
  };

  try {
    const redis = await startRedis(services.redis.command.slice(1));
    cleanups.push(redis.stop);
    const { POSTGRES_USER, POSTGRES_PASSWORD } = services.postgres.environment;
    const postgres = await startPostgres(POSTGRES_USER, POSTGRES_PASSWORD);
    cleanups.push(postgres.stop);

    const starts = ['app1', 'app2', 'app3'].map(async (name) => {
      const { REDIS_URL, DATABASE_URL, ...settings } = services[name].environment;
      const shop = await startShop(program, {
        ...settings,
        REDIS_URL: REDIS_URL.replace('@redis:6379', `@127.0.0.1:${redis.port}`),
        DATABASE_URL: DATABASE_URL.replace('@postgres:5432', `@127.0.0.1:${postgres.port}`),
      });
      cleanups.push(() => shop.end('SIGKILL'));
      return shop;
    });
    await Promise.allSettled(starts);
    const shops = await Promise.all(starts);
    const nginx = await startNginx(shops.map(({ address }) => address));
    cleanups.push(nginx.stop);

    /** Rejects unless every step passes. Gives the addresses of the instances that answered its MCP requests. */
    const runDemo = async () => {
      const before = (await nginx.requests()).length;
      const { stdout } = await promisify(execFile)(
        process.execPath,
        [...FROM_SOURCE, 'sample/demo/main.ts'],
        {
          cwd: ROOT,
          env: { MCP_URL: nginx.url, JWT_SECRET: SECRETS.JWT_SECRET },
        },
      );
      expect(stdout).toMatch(/All \d+ steps passed/);
      const served = (await nginx.requests())
        .slice(before)
        .filter(({ path, status }) => path === '/mcp' && status === 200);
      return new Set(served.map(({ upstream }) => upstream));
    };
    return { shops, nginx, runDemo, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
