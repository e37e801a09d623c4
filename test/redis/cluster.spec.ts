import { Cluster } from 'ioredis';
import { describeRedis, freePort, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { boot, type Booted, bootTasks, create, itKeepsTheContract } from './fixtures.js';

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

  it("runs tasks from every node on another instance, under the prefix of the app's client", async () => {
    const client = new Cluster(addresses(), { keyPrefix: 'jobs:' });
    const api = await bootTasks({ client }, { worker: false });
    const worker = await bootTasks({ cluster: addresses(), keyPrefix: 'jobs:mcp:' });
    try {
      const ids = Array.from({ length: 30 }, (_, index) => `${index}`);
      const tasks = await Promise.all(ids.map((id) => api.client.start('hold', { id })));
      // Before any read, which could queue a task again.
      for (let released = 0; released < ids.length; released++) {
        const [id, release] = await until(() => [...worker.jobs.held][0]);
        worker.jobs.held.delete(id);
        release();
      }
      for (const [index, taskId] of tasks.entries())
        expect((await api.client.ended(taskId)).result.content[0].text).toBe(ids[index]);
      for (const node of nodes) expect(await node.client.keys('jobs:mcp:task:*')).not.toEqual([]);
    } finally {
      await Promise.all([api.close(), worker.close()]);
      client.disconnect();
    }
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
