import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';

export type TestRedis = Awaited<ReturnType<typeof startRedis>>;

/** Skipped where redis-server is missing; see test/redis/installed.cjs. */
export function describeRedis(name: string, suite: () => void): void {
  (process.env.SKIP_REDIS_SUITES ? describe.skip : describe)(name, suite);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function ready(server: ChildProcess): Promise<void> {
  return new Promise((resolve, reject) => {
    let log = '';
    const read = (chunk: Buffer) => {
      log += chunk;
      if (/Ready to accept connections|Sentinel ID is/.test(log)) resolve();
    };
    server.stdout!.on('data', read);
    server.stderr!.on('data', read);
    server.on('error', reject).on('close', () => reject(new Error(`redis-server stopped:\n${log}`)));
  });
}

/** Nothing is saved unless `extraArgs` asks: `['--appendonly', 'yes', '--appendfsync', 'always']`. */
export async function startRedis(extraArgs: string[] = []) {
  const dir = await mkdtemp(join(tmpdir(), 'mcp-redis-'));
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  // Sentinel needs a file to write to.
  const config = join(dir, 'redis.conf');
  await writeFile(config, `bind 127.0.0.1\nport ${port}\ndir "${dir}"\nsave ""\n`);

  let server: ChildProcess;
  const launch = () => ready((server = spawn('redis-server', [config, ...extraArgs])));
  const kill = async () => {
    if (server.kill('SIGKILL')) await once(server, 'exit');
  };
  await launch();
  const client = new Redis(url, {
    lazyConnect: true,
    retryStrategy: () => 20,
    maxRetriesPerRequest: null,
    disconnectTimeout: 0,
  });
  client.on('error', () => {});

  return {
    url,
    port,
    client,
    flush: async () => void (await client.flushall()),
    pause: () => void server.kill('SIGSTOP'),
    resume: () => void server.kill('SIGCONT'),
    /** Keeps the folder. */
    kill,
    /** On the same port and folder. */
    restart: () => kill().then(launch),
    async stop() {
      client.disconnect();
      await kill();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
