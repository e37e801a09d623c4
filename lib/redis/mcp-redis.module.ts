import { ConfigurableModuleBuilder, Global, Module } from '@nestjs/common';
import { RequestStateStore } from '../elicitation/request-state.store.js';
import { McpRedisConnection } from './mcp-redis.connection.js';
import type { McpRedisOptions } from './mcp-redis.options.js';
import { RedisRequestStateStore } from './redis-request-state.store.js';

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } = new ConfigurableModuleBuilder<McpRedisOptions>()
  .setClassMethodName('forRoot')
  .build();

/** Keeps the library's shared state in Redis. Import it once, with `forRoot` or `forRootAsync`. */
@Global()
@Module({
  providers: [
    {
      provide: McpRedisConnection,
      inject: [MODULE_OPTIONS_TOKEN],
      useFactory: (options: McpRedisOptions) => McpRedisConnection.open(options),
    },
    {
      provide: RequestStateStore,
      inject: [McpRedisConnection],
      useFactory: ({ client, keyPrefix }: McpRedisConnection) =>
        new RedisRequestStateStore(client, keyPrefix),
    },
  ],
  exports: [McpRedisConnection, RequestStateStore],
})
export class McpRedisModule extends ConfigurableModuleClass {}
