import { Test } from '@nestjs/testing';
import { RequestStateStore } from 'nest-mcp-kit';
import { McpRedisConnection, McpRedisModule, type McpRedisOptions } from 'nest-mcp-kit/redis';
import { McpTasksModule, type McpTasksOptions } from 'nest-mcp-kit/tasks';
import { requestStateStoreContract } from 'nest-mcp-kit/testing';
import { startApp } from '../support/app.js';
import { TaskClient } from '../tasks/harness.js';
import { Jobs } from '../tasks/jobs.js';

export const lease = (holder = 'a') => ({ holder, leaseMs: 60_000, ttlMs: 60_000 });
export const create = (holder = 'a') => ({
  ...lease(holder),
  create: 'kept' as const,
  mark: { field: 'mark', value: holder },
});

export function itKeepsTheContract(createStore: () => RequestStateStore) {
  for (const { name, run } of requestStateStoreContract(createStore)) it(name, run);
}

export type Booted = Awaited<ReturnType<typeof boot>>;

export async function boot(options: McpRedisOptions) {
  const logs: string[] = [];
  const log = (message: string) => void logs.push(message);
  const app = await Test.createTestingModule({
    imports: [McpRedisModule.forRootAsync({ useFactory: () => options })],
  })
    .setLogger({ log, warn: log, error: log })
    .compile();
  logs.length = 0;
  return {
    store: app.get(RequestStateStore),
    connection: app.get(McpRedisConnection),
    logs,
    close: () => app.close(),
  };
}

export async function bootTasks(redis: McpRedisOptions, options?: McpTasksOptions, limits?: object) {
  const app = await startApp({
    mcp: { secret: 's'.repeat(32), limits: { shutdownMs: 100, ...limits } },
    imports: [McpRedisModule.forRoot(redis), McpTasksModule.forRoot(options)],
    providers: [Jobs],
  });
  return { ...app, jobs: app.app.get(Jobs), client: new TaskClient(app) };
}
