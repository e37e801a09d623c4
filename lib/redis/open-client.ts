import type { RedisOptions } from 'ioredis';
import { importPeer } from '../execution/import-peer.js';
import type { McpRedisOptions, RedisClient } from './mcp-redis.options.js';

const RECONNECT = 1;
const RECONNECT_AND_RESEND = 2;

// A peer that vanishes without closing the socket would otherwise go unnoticed for many minutes.
const SOCKET_DEFAULTS = { socketTimeout: 10_000, disconnectTimeout: 200 } satisfies RedisOptions;

const retryDelay = (attempt: number): number => Math.min(attempt * 50, 500);

/** Does not wait for Redis, so the app boots while it is down. */
export async function openClient(options: McpRedisOptions): Promise<RedisClient> {
  const { Redis, Cluster } = await importPeer('ioredis', 'McpRedisModule', () => import('ioredis'));
  // The prefix is applied by each user of the connection: ioredis would miss channels, and BullMQ refuses it.
  if ('cluster' in options && options.cluster) {
    const { cluster, keyPrefix, redisOptions, ...rest } = options;
    return new Cluster(cluster, {
      clusterRetryStrategy: retryDelay,
      ...rest,
      redisOptions: { ...SOCKET_DEFAULTS, ...redisOptions },
    });
  }
  const { url, keyPrefix, ...rest } = options as RedisOptions & { url?: string };
  checkAddress(url, rest);
  const onReadOnly = rest.sentinels ? RECONNECT_AND_RESEND : RECONNECT;
  const settings = {
    ...SOCKET_DEFAULTS,
    retryStrategy: retryDelay,
    // After a failover the old primary is a replica, and only a new connection finds the new one.
    reconnectOnError: ({ message }: Error) => message.includes('READONLY') && onReadOnly,
    failoverDetector: true,
    sentinelCommandTimeout: 2000,
    ...rest,
  } satisfies RedisOptions;
  return url ? new Redis(url, settings) : new Redis(settings);
}

function checkAddress(
  url: string | undefined,
  { host, port, path, sentinels, Connector }: RedisOptions,
): void {
  // With an unset variable, ioredis would put each instance on its own localhost.
  if (![url, host, port, path, sentinels, Connector].some(Boolean)) {
    throw new Error(
      'McpRedisModule.forRoot: no Redis is named. Pass url, host, sentinels, cluster or client.',
    );
  }
  // The parser's own error would quote the password.
  if (url && !(/^rediss?:\/\//.test(url) && URL.canParse(url))) {
    throw new Error(
      'McpRedisModule.forRoot: url is not a Redis URL. Write redis://user:password@host:port or rediss://…, with the password percent-encoded.',
    );
  }
}
