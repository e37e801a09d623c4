import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { bootTasks } from './fixtures.js';

describeRedis('tasks on a Redis that misbehaves', () => {
  let redis: TestRedis;
  let app: Awaited<ReturnType<typeof bootTasks>>;
  beforeEach(async () => void (redis = await startRedis()));
  afterEach(async () => {
    await app.close();
    await redis.stop();
  });

  it('keep no place for a task whose start timed out and reached Redis later', async () => {
    app = await bootTasks({ url: redis.url }, { maxLiveTasks: 1 }, { storeTimeoutMs: 1000 });
    await app.client.resultOf('double', { n: 1 });
    await until(async () => (await redis.client.keys('mcp:live:*')).length === 0);
    redis.pause();
    const refused = await app.client.wire.call('double', { n: 2 }).finally(redis.resume);
    expect(refused.status).toBe(503);
    expect(await app.client.resultOf('double', { n: 3 })).toMatchObject({ structuredContent: { n: 6 } });
  });

  it('go on after Redis has forgotten its scripts', async () => {
    app = await bootTasks({ url: redis.url });
    await app.client.resultOf('double', { n: 1 });
    await redis.client.script('FLUSH');
    expect(await app.client.resultOf('double', { n: 2 })).toMatchObject({ structuredContent: { n: 4 } });
  });

  it('run with no poll, after Redis has refused their job', async () => {
    app = await bootTasks({ url: redis.url });
    await redis.client.call('ACL', 'SETUSER', 'default', 'resetkeys', '~mcp:task:*', '~mcp:live:*');
    await app.client.start('hold', { id: 'a' });
    await redis.client.call('ACL', 'SETUSER', 'default', 'allkeys');
    expect(await until(() => [...app.jobs.held.keys()][0])).toBe('a');
  });

  it('leave no jobs to pile up while there is no worker', async () => {
    app = await bootTasks({ url: redis.url }, { worker: false, retainMs: 1 });
    await Promise.all(Array.from({ length: 5 }, () => app.client.start('brief')));
    await until(async () => (await redis.client.keys('mcp:task:*')).length === 0);
    let live = 0;
    // A new job sets off a sweep, but not within a second of the last.
    await until(async () => {
      await app.client.start('double', { n: ++live });
      return (await redis.client.keys('mcp:queue:*-0')).length === live;
    });
    const [waiting] = await redis.client.keys('mcp:queue:*:wait');
    expect(await redis.client.llen(waiting)).toBe(live);
  });

  it('log a command that Redis refuses to the worker', async () => {
    await redis.client.call('ACL', 'SETUSER', 'default', '-bzpopmin');
    app = await bootTasks({ url: redis.url });
    expect(await until(() => app.logs.find((line) => line.includes('refused a worker')))).toMatch('NOPERM');
  });
});
