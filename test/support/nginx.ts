import { existsSync } from 'node:fs';
import { open, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startDaemon, unprivileged } from './daemon.js';
import { freePort } from './redis.js';

/** Runs sample/nginx.conf on loopback, with only its addresses replaced. `upstreams` are `host:port`. */
export async function startNginx(upstreams: string[]) {
  const options = await unprivileged('mcp-nginx-');
  const dir = options.cwd;
  const address = `127.0.0.1:${await freePort()}`;
  const [config, accessLog] = [join(dir, 'nginx.conf'), join(dir, 'access.log')];
  const original = await readFile(join(__dirname, '../../sample/nginx.conf'), 'utf8');
  const local = original
    .replace(/listen \d+;/, `listen ${address};`)
    .replace(/(?: *server app\d:\d+(.*\n))+/, (_, rest) =>
      upstreams.map((to) => `server ${to}${rest}`).join(''),
    );
  await writeFile(config, local);

  // nginx opens /dev/stdout, which it cannot do on the sockets that Node uses as pipes.
  const stdout = await open(accessLog, 'a');
  await stdout.chown(options.uid, options.gid);
  const nginx = await startDaemon(
    ['nginx', '-p', dir, '-e', 'stderr', '-c', config, '-g', 'daemon off;'],
    { ...options, stdio: ['ignore', stdout.fd, 'pipe'] },
    // It is written once the port is bound.
    () => existsSync(join(dir, 'nginx.pid')),
  ).finally(() => stdout.close());

  return {
    origin: `http://${address}`,
    url: `http://${address}/mcp`,
    errors: nginx.output,
    /** The finished requests. `upstream` is the last one that was tried. */
    async requests() {
      const lines = (await readFile(accessLog, 'utf8')).matchAll(/^\S+ (\S+) (\S+) (\d+) upstream=(.*)$/gm);
      return [...lines].map(([, method, path, status, tried]) => ({
        method,
        path,
        status: Number(status),
        upstream: tried.split(', ').at(-1),
      }));
    },
    async stop() {
      await nginx.end('SIGTERM');
      await rm(dir, { recursive: true, force: true });
    },
  };
}
