import { Cluster } from 'ioredis';
import { describeRedis, freePort, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { boot, type Booted, create, itKeepsTheContract } from './fixtures.js';

const SLOTS = [
  [0, 5460],
  [5461, 10922],
  [10923, 16383],
];

describeRedis('Redis Cluster', () => {
  const nodes: TestRedis[] = [];
  const addresses = () => nodes.map(({ port }) => ({ host: '127.0.0.1', port }));
  let app: Booted;

  beforeAll(async () => {
    for (const slots of SLOTS) {
      const busPort = await freePort();
      const node = await startRedis(['--cluster-enabled', 'yes', '--cluster-port', `${busPort}`]);
      await node.client.call('CLUSTER', 'ADDSLOTSRANGE', ...slots);
      for (const { client } of nodes) await client.call('CLUSTER', 'MEET', '127.0.0.1', node.port, busPort);
      nodes.push(node);
    }
    for (const { client } of nodes)
      await until(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
    app = await boot({ cluster: addresses() });
  });
  afterAll(async () => {
    await app?.close();
    await Promise.all(nodes.map((node) => node.stop()));
  });

  itKeepsTheContract(() => app.store);

  it("spreads records over the nodes through an app's prefixed client", async () => {
    const client = new Cluster(addresses(), { keyPrefix: 'shop:' });
    const own = await boot({ client });
    for (let i = 0; i < 30; i++) await own.store.claim(`id${i}`, create());
    await own.close();
    expect(await client.quit()).toBe('OK');
    const counts = await Promise.all(
      nodes.map(async (node) => (await node.client.keys('shop:mcp:state:*')).length),
    );
    expect(counts).not.toContain(0);
    expect(counts.reduce((sum, count) => sum + count)).toBe(30);
  });

  it('closes its connections while a node is paused', async () => {
    const other = await boot({ cluster: addresses() });
    const clients = [other.connection.client, other.connection.duplicate()];
    await Promise.all(clients.map((client) => client.get('key')));
    const connections = clients.flatMap((client) => (client as Cluster).nodes());
    nodes[0].pause();
    await other.close();
    await until(() => connections.every(({ status }) => status === 'end')).finally(nodes[0].resume);
    expect(connections).toHaveLength(6);
    expect(clients.flatMap((client) => (client as Cluster).nodes())).toEqual([]);
  });
});
