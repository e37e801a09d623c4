import { setTimeout } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import type { Cluster, RedisOptions } from 'ioredis';
import { DEFAULT_KEY_PREFIX, type McpRedisOptions, type RedisClient } from './mcp-redis.options.js';
import { openClient } from './open-client.js';
import { describeRedisError } from './redis-error.js';

const QUIT_TIMEOUT_MS = 1000;
const LOG_INTERVAL_MS = 30_000;

const isCluster = (client: RedisClient): client is Cluster => client.isCluster;

/** The Redis connection that the library's stores share. It closes only what it opened. */
@Injectable()
export class McpRedisConnection implements OnApplicationShutdown {
  private readonly logger = new Logger('McpRedis');
  private readonly opened = new Set<RedisClient>();
  private quietUntil = 0;
  private reportedDown = false;

  constructor(
    readonly client: RedisClient,
    readonly keyPrefix: string = DEFAULT_KEY_PREFIX,
  ) {}

  static async open(options: McpRedisOptions): Promise<McpRedisConnection> {
    if ('client' in options && options.client)
      return new McpRedisConnection(options.client, options.keyPrefix);
    const connection = new McpRedisConnection(await openClient(options), options.keyPrefix);
    connection.own(connection.client);
    return connection;
  }

  /** A further connection to the same Redis, closed at shutdown. It may block, so it has no socket timeout. */
  duplicate(overrides: RedisOptions = {}): RedisClient {
    const { client } = this;
    const options = { socketTimeout: undefined, ...overrides };
    return this.own(
      isCluster(client)
        ? client.duplicate([], { ...overrides, redisOptions: { ...client.options.redisOptions, ...options } })
        : client.duplicate(options),
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([...this.opened].map(close));
  }

  private own(client: RedisClient): RedisClient {
    this.opened.add(client);
    client.on('error', (error) => this.reportError(error));
    // Only this event says why a node of a Cluster failed.
    client.on('node error', (error) => this.reportError(error));
    client.on('ready', () => this.reportRecovery());
    return client;
  }

  private reportError(error: unknown): void {
    if (Date.now() < this.quietUntil) return;
    this.quietUntil = Date.now() + LOG_INTERVAL_MS;
    this.reportedDown = true;
    this.logger.error(`The connection to Redis failed and is being retried: ${describeRedisError(error)}`);
  }

  private reportRecovery(): void {
    if (this.reportedDown) this.logger.log('Connected to Redis.');
    this.reportedDown = false;
  }
}

async function close(client: RedisClient): Promise<void> {
  if (client.status === 'ready') {
    // QUIT lets commands under way finish, but a stalled server never answers it.
    await Promise.race([
      client.quit().catch(() => {}),
      setTimeout(QUIT_TIMEOUT_MS, undefined, { ref: false }),
    ]);
  }
  if (client.status !== 'end') client.disconnect();
}
