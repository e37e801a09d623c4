import { MemoryTaskStore } from 'nest-mcp-kit/tasks';
import { RedisTaskStore } from '../../lib/tasks/store/redis-task.store.js';
import { taskStoreContract } from 'nest-mcp-kit/testing';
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
});
