import type { Redis } from 'ioredis';

/** Each key as the command that writes it, since the format of DUMP depends on the version of Redis. */
export type Keys = Record<string, [command: string, ...values: string[]]>;

const READERS: Record<string, (redis: Redis, key: string) => Promise<Keys[string]>> = {
  string: async (redis, key) => ['SET', (await redis.get(key))!],
  hash: async (redis, key) => [
    'HSET',
    ...Object.entries(await redis.hgetall(key))
      .sort()
      .flat(),
  ],
  list: async (redis, key) => ['RPUSH', ...(await redis.lrange(key, 0, -1))],
  set: async (redis, key) => ['SADD', ...(await redis.smembers(key))],
  zset: async (redis, key) => [
    'ZADD',
    ...(await redis.zrange(key, '0', '-1', 'WITHSCORES')).flat().reverse(),
  ],
};

/** Leaves out expiries, and with them BullMQ's timer key and its stream of events, which nothing reads. */
export async function readKeys(redis: Redis, pattern = '*'): Promise<Keys> {
  const keys: Keys = {};
  for (const key of (await redis.keys(pattern)).sort()) {
    if (!/:(events|stalled-check)$/.test(key)) keys[key] = await READERS[await redis.type(key)](redis, key);
  }
  return keys;
}

export async function writeKeys(redis: Redis, keys: Keys) {
  for (const [key, [command, ...values]] of Object.entries(keys)) await redis.call(command, key, ...values);
}
