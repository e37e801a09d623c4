import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { OldClient, YES } from '../legacy/old-client.js';
import { UPDATED } from '../legacy/shop.js';
import { Ledger } from '../retries/ledger.js';
import { type Instance, startInstance } from '../support/instance.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { SECRET } from './fleet.js';

describeRedis('2025-era clients on three instances', () => {
  let ledger: Ledger;
  let redis: TestRedis;
  let instances: Instance[];
  let a: OldClient, b: OldClient, c: OldClient;
  let order: string;

  beforeAll(async () => {
    ledger = new Ledger();
    redis = await startRedis();
    const env = { REDIS_URL: redis.url, SECRET, LEDGER: ledger.directory };
    instances = await Promise.all([1, 2, 3].map(() => startInstance(join(__dirname, 'legacy.main.ts'), env)));
  }, 90_000);
  beforeEach(async () => {
    order = randomUUID();
    a = await new OldClient(instances[0]!.url).initialize();
    [b, c] = [a.at(instances[1]!), a.at(instances[2]!)];
  });
  afterAll(async () => {
    await Promise.all(instances.map((instance) => instance.kill()));
    await redis.stop();
    ledger.remove();
  });

  it('completes a checkout with every HTTP request sent to the next instance', async () => {
    let requests = 0;
    const questions: string[] = [];
    const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} } });
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      questions.push(params.message);
      return YES;
    });
    await client.connect(
      new StreamableHTTPClientTransport(new URL(instances[0]!.url), {
        fetch: (_url, init) => fetch(instances[requests++ % 3]!.url, init),
      }),
    );
    const { content } = await client.callTool({ name: 'checkout', arguments: { order } });
    await client.close();
    const quote = questions[0]!.slice(5, -1);
    expect(questions).toEqual([`Ship ${quote}?`, `Pay ${quote}?`]);
    expect(content).toEqual([{ type: 'text', text: `Paid ${quote}.` }]);
    expect(ledger.of(order)).toEqual(['reserve', 'charge', 'email']);
    expect(requests).toBeGreaterThanOrEqual(5);
  });

  it('runs once when two instances get the answer', async () => {
    const call = await a.begin('refund', { order });
    expect(await Promise.all([b.answer(call.first), c.answer(call.first)])).toEqual([202, 202]);
    expect((await call.rest()).text).toBe('Refunded.');
    expect(ledger.of(order)).toEqual(['refund']);
  });

  it('cancels a call on another instance', async () => {
    const call = await a.begin('wait', { order });
    await b.cancel(call);
    expect(await call.next()).toBeUndefined();
    expect(ledger.of(order)).toEqual(['aborted']);
  });

  it('shares the log level', async () => {
    await b.send('logging/setLevel', { level: 'error' });
    expect((await c.call('chatty')).earlier.map(({ params }) => params.level)).toEqual(['error']);
  });

  it('subscribes, changes and notifies on three different instances', async () => {
    const uri = 'shop://orders/1';
    const stream = await a.open();
    await b.send('resources/subscribe', { uri });
    const message = await until(async () => {
      await c.call('touch', { uri });
      const next = await stream.next();
      return next.method === UPDATED && next;
    });
    stream.leave();
    expect(message.params).toEqual({ uri });
  });

  it('serves calls that need no state while Redis hangs', async () => {
    redis.pause();
    try {
      const fresh = await b.initialize();
      expect((await fresh.send('ping')).result).toEqual({});
      expect((await fresh.call('numbers')).text).toBe('[1,2]');
      expect((await fresh.call('chatty')).text).toBe('Done.');
    } finally {
      redis.resume();
    }
  });

  it('finds an answer that pub/sub did not carry', async () => {
    const call = await a.begin('refund', { order });
    await redis.client.acl('SETUSER', 'default', '-publish');
    await b.answer(call.first);
    expect((await call.rest()).text).toBe('Refunded.');
  });
});
