import { join } from 'node:path';
import { Ledger } from '../retries/ledger.js';
import { type Instance, startInstance } from '../support/instance.js';
import { startRedis } from '../support/redis.js';

export const SECRET = 'the-first-secret-of-at-least-32-characters';

/** A Redis, a ledger, and instances of the bank that share both. */
export async function startFleet(limits: object = {}) {
  const redis = await startRedis();
  const ledger = new Ledger();
  const instances: Instance[] = [];
  const shared = {
    REDIS_URL: redis.url,
    SECRETS: SECRET,
    LEDGER: ledger.directory,
    LIMITS: JSON.stringify(limits),
  };
  return {
    redis,
    ledger,
    async add(env: Record<string, string | undefined> = {}) {
      const instance = await startInstance(join(__dirname, 'bank.main.ts'), { ...shared, ...env });
      instances.push(instance);
      return instance;
    },
    async stop() {
      await Promise.all(instances.map((instance) => instance.kill()));
      await redis.stop();
      ledger.remove();
    },
  };
}

export type Fleet = Awaited<ReturnType<typeof startFleet>>;
