export { McpRedisConnection } from './mcp-redis.connection.js';
export { McpRedisModule } from './mcp-redis.module.js';
export type { McpRedisOptions, RedisClient } from './mcp-redis.options.js';
export { RedisRequestStateStore } from './redis-request-state.store.js';
