import { createHash } from 'node:crypto';
import type { RedisClient } from './mcp-redis.options.js';
import { describeRedisError } from './redis-error.js';

type Argument = string | number;
type Command = (...args: Argument[][]) => Promise<unknown>;

const MAX_UNANSWERED = 10_000;

/** A script gives a hash as one list, with each name before its value. */
export const fieldsOf = (reply: string[]): Record<string, string> =>
  Object.fromEntries(reply.flatMap((name, index) => (index % 2 ? [] : [[name, reply[index + 1] as string]])));

/**
 * A Lua script that takes one round trip: ioredis sends its text once on each socket, then EVALSHA.
 * ioredis resends unanswered commands after a reconnect, so a script must be safe to run twice.
 */
export class RedisScript<Reply> {
  private readonly command: Command;
  private unanswered = 0;

  constructor(client: RedisClient, lua: string, numberOfKeys = 1) {
    const name = `mcp_${createHash('sha1').update(lua).digest('hex')}`;
    client.defineCommand(name, { lua, numberOfKeys });
    this.command = (Reflect.get(client, name) as Command).bind(client);
  }

  /** A command that waited for an answered one takes its place, so it is sent however many are unanswered. */
  async run(keys: string[], args: Argument[], followsAnswer = false): Promise<Reply> {
    // ioredis queues without limit while a server is stalled, or a Cluster or its Sentinels are down.
    if (this.unanswered >= MAX_UNANSWERED && !followsAnswer)
      throw new Error(`Redis has ${MAX_UNANSWERED} commands unanswered.`);
    this.unanswered++;
    try {
      return (await this.command(keys, args)) as Reply;
    } catch (error) {
      // eslint-disable-next-line preserve-caught-error -- the cause may hold the password
      throw new Error(`Redis failed: ${describeRedisError(error)}`);
    } finally {
      this.unanswered--;
    }
  }
}
