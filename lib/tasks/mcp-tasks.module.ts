import { type DynamicModule, Global, Module, type Provider } from '@nestjs/common';
import { replaceable } from '../extension/index.js';
import { McpRedisConnection } from '../redis/mcp-redis.connection.js';
import { BullTaskQueue } from './queue/bull-task.queue.js';
import { LocalTaskQueue } from './queue/local-task.queue.js';
import { MemoryTaskStore } from './store/memory-task.store.js';
import { RedisTaskStore } from './store/redis-task.store.js';
import { TaskAccess } from './task.access.js';
import { TaskBackend } from './task.backend.js';
import { TaskContext } from './task.context.js';
import { TaskCreator } from './task.creator.js';
import { TaskQueue } from './queue/task.queue.js';
import { TaskStore } from './store/task.store.js';
import { TaskWorker } from './worker/task.worker.js';
import { TasksExtension } from './tasks.extension.js';
import { ConfigurableModuleClass, type McpTasksOptions } from './tasks.options.js';

const redis = { token: McpRedisConnection, optional: true };

const store = replaceable(
  TaskStore,
  (connection?: McpRedisConnection) => (connection ? new RedisTaskStore(connection) : new MemoryTaskStore()),
  [redis],
);

const queue: Provider = {
  provide: TaskQueue,
  inject: [redis],
  useFactory: (connection?: McpRedisConnection) =>
    connection ? BullTaskQueue.create(connection) : new LocalTaskQueue(),
};

/** Serves `@Task` tools: in this process, or on Redis and BullMQ where `McpRedisModule` is imported. */
@Global()
@Module({
  providers: [store, queue, TaskBackend, TaskWorker, TaskCreator, TaskAccess, TasksExtension, TaskContext],
  exports: [TaskStore, TaskContext],
})
export class McpTasksModule extends ConfigurableModuleClass {
  static override forRoot(options: McpTasksOptions = {}): DynamicModule {
    return super.forRoot(options);
  }
}
