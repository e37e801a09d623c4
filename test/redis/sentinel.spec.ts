import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { boot, type Booted, bootTasks, create, itKeepsTheContract, lease } from './fixtures.js';

async function startGroup() {
  const primary = await startRedis(['--repl-diskless-sync-delay', '0']);
  const replica = await startRedis(['--replicaof', '127.0.0.1', `${primary.port}`]);
  await until(async () => (await primary.client.info('replication')).includes('state=online'));
  const sentinel = await startRedis(['--sentinel']);
  await sentinel.client.call('SENTINEL', 'MONITOR', 'main', '127.0.0.1', primary.port, 1);
  const options = { name: 'main', sentinels: [{ host: '127.0.0.1', port: sentinel.port }] };
  return { primary, replica, sentinel, options };
}

describeRedis('Redis Sentinel', () => {
  let primary: TestRedis, replica: TestRedis, sentinel: TestRedis;
  let app: Booted;
  // Hears of no failover from Sentinel, so it finds out by READONLY.
  let uninformed: Booted;

  beforeAll(async () => {
    const group = await startGroup();
    const { options } = group;
    ({ primary, replica, sentinel } = group);
    app = await boot(options);
    uninformed = await boot({ ...options, failoverDetector: false });
  });
  afterAll(async () => {
    await Promise.all([app?.close(), uninformed?.close()]);
    await Promise.all([primary, replica, sentinel].map((server) => server?.stop()));
  });

  itKeepsTheContract(() => app.store);

  it('follows a failover with its records and leases', async () => {
    await uninformed.store.claim('id', create());
    await until(() => replica.client.exists('mcp:state:id'));
    await until(() => sentinel.client.call('SENTINEL', 'FAILOVER', 'main').catch(() => false));
    await until(() => (app.connection.client as any).stream.remotePort === replica.port);
    await primary.client.replicaof('127.0.0.1', replica.port);

    expect(await uninformed.store.write('id', { ...lease(), fields: { x: '1' } })).toBe(true);
    expect(await app.store.claim('id', lease('b'))).toEqual({
      status: 'busy',
      fields: { mark: 'a', x: '1' },
    });
    expect(await primary.client.info('errorstats')).toContain('READONLY');
  });
});

describeRedis('tasks on Redis Sentinel', () => {
  it('finish, leave the queue and start after the primary has died', async () => {
    const { primary, replica, sentinel, options } = await startGroup();
    const { client, jobs, close } = await bootTasks(options, { concurrency: 1 });
    try {
      const running = await client.start('hold', { id: 'running' });
      await until(() => jobs.held.has('running'));
      const queued = await client.start('hold', { id: 'queued' });
      await until(async () => (await replica.client.keys('mcp:queue:*:wait')).length > 0);
      await until(() => sentinel.client.call('SENTINEL', 'FAILOVER', 'main').catch(() => false));
      await until(async () => (await replica.client.info('replication')).includes('role:master'));
      await primary.kill();
      await until(async () => (await client.get(running)).result);

      jobs.held.get('running')!();
      (await until(() => jobs.held.get('queued')))();
      for (const taskId of [running, queued]) expect((await client.ended(taskId)).status).toBe('completed');
      await client.start('hold', { id: 'new' });
      await until(() => jobs.held.has('new'));
      expect(jobs.events).toEqual(expect.arrayContaining(['commit running', 'commit queued']));
    } finally {
      await close();
      await Promise.all([primary, replica, sentinel].map((server) => server.stop()));
    }
  });
});
