import { ConfigurableModuleBuilder, Global, Module } from '@nestjs/common';
import { RequestStateStore } from '../elicitation/store/request-state.store.js';
import { McpEventBus } from '../subscriptions/mcp.event-bus.js';
import { McpRedisConnection } from './mcp-redis.connection.js';
import type { McpRedisOptions } from './mcp-redis.options.js';
import { RedisRequestStateStore } from './redis-request-state.store.js';
import { RedisEventBus } from './redis.event-bus.js';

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
    {
      provide: McpEventBus,
      inject: [McpRedisConnection],
      useFactory: (connection: McpRedisConnection) => new RedisEventBus(connection),
    },
  ],
  exports: [McpRedisConnection, RequestStateStore, McpEventBus],
})
export class McpRedisModule extends ConfigurableModuleClass {}
