import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule, MemoryTaskStore, TaskStore } from 'nest-mcp-kit/tasks';
import { RedisTaskStore } from '../../lib/tasks/store/redis-task.store.js';
import { taskStoreContract } from 'nest-mcp-kit/testing';
import { bootError } from '../support/app.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';

describe('MemoryTaskStore', () => {
  for (const { name, run } of taskStoreContract(() => new MemoryTaskStore())) it(name, run);
});

describeRedis('RedisTaskStore', () => {
  let redis: TestRedis;
  beforeAll(async () => (redis = await startRedis()));
  afterAll(() => redis.stop());

  const createStore = () => new RedisTaskStore({ client: redis.client, keyPrefix: 'mcp:' });
  for (const { name, run } of taskStoreContract(createStore)) it(name, run);

  it('cannot give way to a store of one process on an instance with no worker', async () => {
    const error = await bootError({
      imports: [McpRedisModule.forRoot({ client: redis.client }), McpTasksModule.forRoot({ worker: false })],
      providers: [{ provide: TaskStore, useValue: new MemoryTaskStore() }],
    });
    expect(error).toContain('McpTasksModule: "worker" is false');
  });
});
