import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { boot, type Booted, create, itKeepsTheContract, lease } from './fixtures.js';

describeRedis('Redis Sentinel', () => {
  let primary: TestRedis, replica: TestRedis, sentinel: TestRedis;
  let app: Booted;
  // Hears of no failover from Sentinel, so it finds out by READONLY.
  let uninformed: Booted;

  beforeAll(async () => {
    primary = await startRedis(['--repl-diskless-sync-delay', '0']);
    replica = await startRedis(['--replicaof', '127.0.0.1', `${primary.port}`]);
    await until(async () => (await primary.client.info('replication')).includes('state=online'));
    sentinel = await startRedis(['--sentinel']);
    await sentinel.client.call('SENTINEL', 'MONITOR', 'main', '127.0.0.1', primary.port, 1);
    const options = { name: 'main', sentinels: [{ host: '127.0.0.1', port: sentinel.port }] };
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
