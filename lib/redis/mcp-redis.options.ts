import type { Cluster, ClusterNode, ClusterOptions, Redis, RedisOptions } from 'ioredis';

export const DEFAULT_KEY_PREFIX = 'mcp:';

export type RedisClient = Redis | Cluster;

interface ServerOptions extends RedisOptions {
  /** `redis://` or `rediss://`. */
  url?: string;
}

interface ClusterNodesOptions extends ClusterOptions {
  cluster: ClusterNode[];
}

interface OwnClientOptions {
  /** Stays the app's to configure and to close. */
  client: RedisClient;
}

export type McpRedisOptions = (ServerOptions | ClusterNodesOptions | OwnClientOptions) & {
  /** Starts every key. Default: `mcp:`. */
  keyPrefix?: string;
};
