import { join } from 'node:path';
import { type Instance, startInstance } from '../support/instance.js';
import { startNginx } from '../support/nginx.js';
import { freePort, startRedis } from '../support/redis.js';
import type { Cleanup } from './cleanup.js';

export const INSTANCES = [0, 1, 2];
export const secretOf = (generation: number) => `secret-number-${generation}-of-at-least-32-characters`;

/** Three instances of the bank behind nginx, and a Redis that keeps every write. */
export async function startFleet(ledger: string, broken: boolean, cleanup: Cleanup) {
  const redis = await cleanup.own(
    () => startRedis(['--appendonly', 'yes', '--appendfsync', 'always']),
    ({ stop }) => stop(),
  );
  const ports = await Promise.all(INSTANCES.map(freePort));
  const secrets = INSTANCES.map(() => [secretOf(0)]);
  const instances: Instance[] = [];
  const everStarted: Instance[] = [];

  async function start(instance: number, secret = secrets[instance]) {
    secrets[instance] = secret;
    const settings = { instance, port: ports[instance], secret, redis: redis.url, ledger, broken };
    instances[instance] = await cleanup.own(
      () => startInstance(join(__dirname, 'bank.main.ts'), { SETTINGS: JSON.stringify(settings) }),
      ({ kill }) => kill(),
    );
    everStarted.push(instances[instance]);
  }

  await Promise.all(INSTANCES.map((instance) => start(instance)));
  const nginx = await cleanup.own(
    () => startNginx(ports.map((port) => `127.0.0.1:${port}`)),
    ({ stop }) => stop(),
  );
  return {
    url: nginx.url,
    instances,
    start,
    killRedis: redis.kill,
    startRedis: () => cleanup.own(redis.restart, redis.kill),
    logs: () => everStarted.map(({ output }) => output()),
  };
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
