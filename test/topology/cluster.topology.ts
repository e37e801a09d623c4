import { connect } from 'node:net';
import { JwtService } from '@nestjs/jwt';
import { Client } from 'pg';
import { until } from '../support/until.js';
import { messagesOf, Wire } from '../support/wire.js';
import { startCluster } from './cluster.js';
import { SECRETS } from './compose.js';

const ORDERS = 1000;
const token = new JwtService({ secret: SECRETS.JWT_SECRET }).sign({ sub: 'wholesaler', role: 'customer' });
const wholesaler = (url) =>
  new Wire(url, {
    headers: { authorization: `Bearer ${token}` },
    capabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } },
  });

const isRefused = (address) =>
  new Promise((resolve) => {
    const [host, port] = address.split(':');
    const socket = connect(port, host, () => socket.end(() => resolve(false))).on('error', () =>
      resolve(true),
    );
  });

jest.setTimeout(120_000);

// The tests run in order, and each leaves fewer instances.
describe('the sample cluster as local processes', () => {
  let cluster;
  let alive;

  const addresses = () => new Set(alive.map(({ address }) => address));

  /** Ends the instance that is in the middle of an export, and expects the whole export all the same. */
  async function exportThrough(signal) {
    const wire = wholesaler(cluster.nginx.url);
    const { taskId } = (await wire.call('orders_export')).result;
    const poll = async () => {
      const { result, error } = await wire.send('tasks/get', { taskId });
      expect(error).toBeUndefined();
      return result;
    };
    await until(async () => /^Orders exported: \d+$/.test((await poll()).statusMessage));

    const ranIt = ({ output }) => output().includes(taskId);
    const worker = await until(() => alive.find(ranIt));
    alive = alive.filter((shop) => shop !== worker);
    const ended = worker.end(signal);
    await until(() => isRefused(worker.address));

    await until(async () => (await poll()).status !== 'working', 60_000);
    const { status, result } = await poll();
    expect(status).toBe('completed');
    const rows = result.content[0].text.split('\n').slice(1);
    expect([rows.length, new Set(rows).size]).toEqual([ORDERS, ORDERS]);
    await ended;
    return { movedToAnother: alive.some(ranIt) };
  }

  beforeAll(async () => {
    cluster = await startCluster();
    alive = cluster.shops;
    const database = new Client(alive[0].env.DATABASE_URL);
    await database.connect();
    await database.query(
      `INSERT INTO orders (customer_id, items, total_cents)
       SELECT 'wholesaler', '[{"sku": "mug", "quantity": 1}]', 1200 FROM generate_series(1, ${ORDERS})`,
    );
    await database.end();
  });

  afterAll(() => cluster?.stop());

  it('passes the demo, served by all three instances', async () => {
    expect(await cluster.runDemo()).toEqual(addresses());
  });

  it('finishes an export on another instance when its worker is killed', async () => {
    expect(await exportThrough('SIGKILL')).toEqual({ movedToAnother: true });
  });

  it('passes the demo with that instance dead', async () => {
    expect(alive).toHaveLength(2);
    expect(await cluster.runDemo()).toEqual(addresses());
  });

  it('finishes an export whose worker is shut down, and answers every poll meanwhile', async () => {
    await exportThrough('SIGTERM');
  });

  it('ends a subscription with its result on shutdown', async () => {
    const stream = await wholesaler(cluster.nginx.url).open('subscriptions/listen', {
      notifications: { toolsListChanged: true },
    });
    const messages = messagesOf(stream);
    expect((await messages.next()).value.method).toBe('notifications/subscriptions/acknowledged');
    await Promise.all(alive.map((shop) => shop.end('SIGTERM')));
    expect((await messages.next()).value).toMatchObject({ id: 1, result: { resultType: 'complete' } });
  });
});
