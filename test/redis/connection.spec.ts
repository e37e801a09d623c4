import { inspect } from 'node:util';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { boot, create } from './fixtures.js';

describe('McpRedisModule options', () => {
  it.each([{ url: undefined }, { url: '' }, {}])('refuses %j', async (options) => {
    await expect(boot(options)).rejects.toThrow('no Redis is named');
  });

  it.each(['redis://:hunter2/x@127.0.0.1', 'http://:hunter2@127.0.0.1'])(
    'refuses %s without quoting it',
    async (url) => {
      const error = inspect(await boot({ url }).catch((error) => error));
      expect(error).toContain('url is not a Redis URL');
      expect(error).not.toContain('hunter2');
    },
  );
});

describeRedis('McpRedisConnection', () => {
  let redis: TestRedis;
  beforeEach(async () => void (redis = await startRedis()));
  afterEach(() => redis.stop());

  it.each(['up', 'paused', 'down'])('closes what it opened while Redis is %s', async (state) => {
    const app = await boot({ url: redis.url });
    const clients = [app.connection.client, app.connection.duplicate({ maxRetriesPerRequest: null })];
    await Promise.all(clients.map((client) => client.ping()));
    if (state === 'paused') redis.pause();
    if (state === 'down') await redis.kill();
    await app.close();
    // Between two attempts, ioredis 5 cancels the next one and keeps its status.
    const stopped = (client: any) =>
      client.status === 'end' || (client.status === 'reconnecting' && !client.reconnectTimeout);
    await until(() => clients.every(stopped));
    if (state !== 'down')
      await expect(app.store.claim('id', create())).rejects.toThrow('Connection is closed');
  });

  it("leaves the app's client open, and closes duplicates of it", async () => {
    const app = await boot({ client: redis.client });
    const duplicate = app.connection.duplicate();
    await duplicate.ping();
    await app.store.claim('id', create());
    await app.close();
    await until(() => duplicate.status === 'end');
    expect(await redis.client.keys('*')).toEqual(['mcp:state:id']);
  });

  it('boots while Redis is down, logs that once, and recovers', async () => {
    await redis.kill();
    const app = await boot({ url: redis.url });
    let failures = 0;
    app.connection.client.on('error', () => failures++);
    await until(() => failures >= 4);
    await redis.restart();
    const { status } = await app.store.claim('id', create());
    await app.close();
    expect(status).toBe('claimed');
    expect(app.logs).toEqual([expect.stringContaining('ECONNREFUSED'), 'Connected to Redis.']);
  });

  it('reports a wrong password without showing it', async () => {
    await redis.client.config('SET', 'requirepass', 'right');
    const app = await boot({ url: `redis://:hunter2@127.0.0.1:${redis.port}` });
    const error = await app.store.claim('id', create()).catch((error) => error);
    await app.close();
    expect(app.logs).toEqual([expect.stringContaining('WRONGPASS')]);
    expect(inspect([error, app.logs], { depth: null })).not.toContain('hunter2');
  });
});
