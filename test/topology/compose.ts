import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { devNull } from 'node:os';
import { join } from 'node:path';

export const ROOT = join(__dirname, '../..');

export const SECRETS = Object.fromEntries(
  ['MCP_SECRET', 'JWT_SECRET', 'REDIS_PASSWORD', 'POSTGRES_PASSWORD'].map((name) => [
    name,
    randomBytes(32).toString('hex'),
  ]),
);

/** The sample's services as Compose understands them. It needs no Docker engine. */
export function composeServices(secrets = SECRETS): Record<string, any> {
  const args = ['--env-file', devNull, '-f', 'sample/docker-compose.yml', 'config', '--format', 'json'];
  const env = { PATH: process.env.PATH, ...secrets };
  return JSON.parse(execFileSync('docker-compose', args, { cwd: ROOT, env, stdio: 'pipe', encoding: 'utf8' }))
    .services;
}
