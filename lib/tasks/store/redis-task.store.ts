import type { McpRedisConnection } from '../../redis/mcp-redis.connection.js';
import { fieldsOf, RedisScript } from '../../redis/redis-script.js';
import { type StoredTask, type TaskFields, TaskStore } from './task.store.js';

/** Arguments: the expected revision (-1 for none), ttlMs, then pairs. Sealed values are unique, so a resent write knows itself. */
const WRITE = `
if (redis.call('HGET', KEYS[1], 'revision') or '-1') ~= ARGV[1] then
  return redis.call('HGET', KEYS[1], ARGV[3]) == ARGV[4] and 1 or 0
end
redis.call('HSET', KEYS[1], 'revision', ARGV[1] + 1, unpack(ARGV, 3))
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 1
`;

const READ = `
if not ARGV[1] then return redis.call('HGETALL', KEYS[1]) end
local revision, value = unpack(redis.call('HMGET', KEYS[1], 'revision', ARGV[1]))
if not revision then return {} end
return value and { 'revision', revision, ARGV[1], value } or { 'revision', revision }
`;

/** Arguments: the task's key, ttlMs, max. */
const RESERVE = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
if not redis.call('ZSCORE', KEYS[1], ARGV[1]) and redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
return 1
`;

const FREE = `redis.call('ZREM', KEYS[1], ARGV[1])`;

/** Keeps each task in one hash, and each owner's live tasks in one sorted set. */
export class RedisTaskStore extends TaskStore {
  readonly shared = true;
  private readonly prefix: string;
  private readonly writeScript: RedisScript<number>;
  private readonly readScript: RedisScript<string[]>;
  private readonly reserveScript: RedisScript<number>;
  private readonly freeScript: RedisScript<unknown>;

  constructor({ client, keyPrefix }: Pick<McpRedisConnection, 'client' | 'keyPrefix'>) {
    super();
    this.prefix = keyPrefix;
    this.writeScript = new RedisScript(client, WRITE);
    this.readScript = new RedisScript(client, READ);
    this.reserveScript = new RedisScript(client, RESERVE);
    this.freeScript = new RedisScript(client, FREE);
  }

  create(key: string, fields: TaskFields, ttlMs: number): Promise<boolean> {
    return this.update(key, -1, fields, ttlMs);
  }

  async read(key: string, only?: string): Promise<StoredTask | undefined> {
    const flat = await this.readScript.run([`${this.prefix}task:${key}`], only === undefined ? [] : [only]);
    const { revision, ...fields } = fieldsOf(flat);
    return revision === undefined ? undefined : { revision: Number(revision), fields };
  }

  async update(key: string, revision: number, fields: TaskFields, ttlMs: number): Promise<boolean> {
    const args = [revision, Math.ceil(ttlMs), ...Object.entries(fields).flat()];
    return (await this.writeScript.run([`${this.prefix}task:${key}`], args)) === 1;
  }

  async reserve(owner: string, key: string, ttlMs: number, max: number): Promise<boolean> {
    return (
      (await this.reserveScript.run([`${this.prefix}live:${owner}`], [key, Math.ceil(ttlMs), max])) === 1
    );
  }

  async free(owner: string, key: string): Promise<void> {
    await this.freeScript.run([`${this.prefix}live:${owner}`], [key]);
  }
}
