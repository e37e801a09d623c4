import { execFile } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startDaemon, unprivileged } from '../support/daemon.js';
import { freePort } from '../support/redis.js';

export async function startPostgres(user: string, password: string) {
  const options = await unprivileged('mcp-postgres-');
  const { cwd } = options;
  await writeFile(join(cwd, 'password'), password);
  const setup = [
    '-D',
    'data',
    '-U',
    user,
    '--pwfile=password',
    '--auth=scram-sha-256',
    '--no-locale',
    '--no-sync',
  ];
  await promisify(execFile)('initdb', [...setup, '--encoding=UTF8'], options);

  const port = await freePort();
  const server = await startDaemon(
    ['postgres', '-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', ''],
    options,
    (output) => output.includes('ready to accept connections'),
  );
  return {
    port,
    async stop() {
      await server.end('SIGINT');
      await rm(cwd, { recursive: true, force: true });
    },
  };
}
