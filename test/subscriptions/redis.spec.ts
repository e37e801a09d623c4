import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { McpNotifier } from 'nest-mcp-kit';
import { McpRedisConnection, McpRedisModule } from 'nest-mcp-kit/redis';
import { startApp, type TestApp } from '../support/app.js';
import { describeRedis, freePort, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { listen, Orders } from './support.js';

const URI = 'orders://1';
const apps: TestApp[] = [];

async function start(options: Parameters<typeof McpRedisModule.forRoot>[0]) {
  const t = await startApp({
    imports: [McpRedisModule.forRoot(options)],
    providers: [Orders],
    mcp: { secret: randomUUID() },
  });
  apps.push(t);
  return { ...t, notifier: t.app.get(McpNotifier) };
}

/** Two instances. The stream opens on the second, once both have subscribed. */
async function pair(nodes: TestRedis[], ...options: Parameters<typeof start>[0][]) {
  const [a, b] = [await start(options[0]), await start(options.at(-1)!)];
  await until(async () => {
    const counts = await Promise.all(nodes.map(({ client }) => client.pubsub('NUMSUB', 'mcp:events:v1')));
    return counts.reduce((sum, [, count]) => sum + Number(count), 0) === 2;
  });
  const stream = await listen(b.wire, { resourceSubscriptions: [URI] });
  return { a, b, nextUri: async () => (await stream.next()).params.uri };
}

/** Stands for a network that drops connections without a word to either end. */
async function startLink(port: number) {
  const sockets: Socket[] = [];
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `redis://127.0.0.1:${(server.address() as AddressInfo).port}`,
    silence: () => sockets.forEach((socket) => socket.unpipe().pause()),
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

afterEach(() => Promise.all(apps.splice(0).map((t) => t.close())));

describeRedis('notifications over Redis', () => {
  let redis: TestRedis;
  beforeEach(async () => (redis = await startRedis()));
  afterEach(() => redis.stop());

  it('reach another instance, without the URI passing through Redis', async () => {
    const { a, nextUri } = await pair([redis], { url: redis.url });
    await redis.client.subscribe('mcp:events:v1');
    const message = once(redis.client, 'message');
    await a.notifier.resourceUpdated(URI);
    expect(await nextUri()).toBe(URI);
    expect((await message)[1]).not.toContain(URI);
  });

  it('are made up for after a killed pub/sub connection', async () => {
    const { a, nextUri } = await pair([redis], { url: redis.url });
    await redis.client.call('CLIENT', 'KILL', 'TYPE', 'pubsub');
    await a.notifier.resourceUpdated(URI);
    expect(await nextUri()).toBe(URI);
  });

  it('are made up for after a half-open connection', async () => {
    const link = await startLink(redis.port);
    const { a, nextUri } = await pair([redis], { url: redis.url }, { url: link.url });
    link.silence();
    await a.notifier.resourceUpdated(URI);
    expect(await nextUri()).toBe(URI);
    link.close();
  });

  it('are made up for when only the publisher failed, whose ACL is named once', async () => {
    await redis.client.acl('SETUSER', 'app', 'on', 'nopass', '+@all', '-publish', '~*', '&*');
    const { a, b, nextUri } = await pair(
      [redis],
      { url: redis.url, username: 'app', password: 'any' },
      { url: redis.url },
    );
    await Promise.all([a.notifier.resourceUpdated(URI), a.notifier.toolsChanged()]);
    await redis.client.acl('SETUSER', 'app', '+publish');
    expect(await nextUri()).toBe(URI);
    // Nest's logger is global, so the app that started last has every line.
    expect(b.logs.filter((line) => line.includes('NOPERM'))).toHaveLength(1);
  });

  it('do not wait for a paused Redis, and arrive when it resumes', async () => {
    const { a, nextUri } = await pair([redis], { url: redis.url });
    redis.pause();
    await a.notifier.toolsChanged();
    await a.notifier.resourceUpdated(URI);
    redis.resume();
    expect(await nextUri()).toBe(URI);
  });

  it('are not queued during an outage, stay local, and resume after a restart', async () => {
    const { a, nextUri } = await pair([redis], { url: redis.url });
    const local = await listen(a.wire, { toolsListChanged: true });
    await redis.kill();
    const publish = jest.spyOn(a.app.get(McpRedisConnection).client, 'publish');
    for (let i = 0; i < 1000; i++) await a.notifier.resourceUpdated(URI);
    await a.notifier.toolsChanged();
    expect((await local.next()).method).toBe('notifications/tools/list_changed');
    expect(publish.mock.calls.length).toBeLessThan(5);
    await redis.restart();
    expect(await nextUri()).toBe(URI);
  });

  it('reach a stream that was acknowledged before Redis was up', async () => {
    await redis.kill();
    const [a, b] = [await start({ url: redis.url }), await start({ url: redis.url })];
    const stream = await listen(b.wire, { resourceSubscriptions: [URI] });
    await Promise.all([a.notifier.resourceUpdated(URI), redis.restart()]);
    expect((await stream.next()).params.uri).toBe(URI);
  });
});

describeRedis('notifications over Redis Cluster', () => {
  const nodes: TestRedis[] = [];
  afterAll(() => Promise.all(nodes.map((node) => node.stop())));

  it('reach another instance, also after a killed pub/sub connection', async () => {
    for (const slots of [
      [0, 8000],
      [8001, 16383],
    ]) {
      const busPort = await freePort();
      const node = await startRedis(['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`]);
      await node.client.call('CLUSTER', 'ADDSLOTSRANGE', ...slots);
      for (const { client } of nodes) await client.call('CLUSTER', 'MEET', '127.0.0.1', node.port, busPort);
      nodes.push(node);
    }
    for (const { client } of nodes)
      await until(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
    const { a, nextUri } = await pair(nodes, {
      cluster: nodes.map(({ port }) => ({ host: '127.0.0.1', port })),
    });
    await a.notifier.resourceUpdated(URI);
    expect(await nextUri()).toBe(URI);
    for (const { client } of nodes) await client.call('CLIENT', 'KILL', 'TYPE', 'pubsub');
    await a.notifier.resourceUpdated(URI);
    expect(await nextUri()).toBe(URI);
  });
});
