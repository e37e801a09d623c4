import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { Ledger } from '../retries/ledger.js';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { OldClient } from './old-client.js';
import { shopProvider, TOOLS_CHANGED, UPDATED } from './shop.js';

@Injectable()
class Jobs {
  @Tool({ name: 'optional', description: 'May be a task.' })
  @Task()
  optional() {
    return 'Inline.';
  }

  @Tool({ name: 'required', description: 'Must be a task.' })
  @Task({ required: true })
  required() {
    return 'Ran.';
  }
}

const ledger = new Ledger();
afterAll(() => ledger.remove());

describe.each(adapters)('the 2025 revisions on %s', (adapter) => {
  let app: TestApp;
  let stranger: OldClient;
  let client: OldClient;
  beforeAll(async () => {
    app = await startApp({
      adapter,
      imports: [McpTasksModule.forRoot()],
      providers: [shopProvider(ledger), Jobs],
      mcp: { limits: { subscriptions: 2, bodyBytes: 10_000 } },
    });
    stranger = new OldClient(app.url);
  });
  beforeEach(async () => void (client = await stranger.initialize()));
  afterAll(() => app.close());

  it.each([
    ['2025-03-26', '2025-03-26'],
    ['2025-06-18', '2025-06-18'],
    ['2025-11-25', '2025-11-25'],
    ['2024-11-05', '2024-11-05'],
    ['1999-01-01', '2025-11-25'],
    ['2026-07-28', '2025-11-25'],
  ])('answers an initialize for %s with %s', async (protocolVersion, agreed) => {
    const { result, headers } = await stranger.send('initialize', { protocolVersion, capabilities: {} });
    expect(result).toMatchObject({ protocolVersion: agreed, serverInfo: { name: 'test' } });
    expect(headers.get('mcp-session-id')).toMatch(/^[!-~]+$/);
    expect((await (await stranger.initialize(protocolVersion)).send('ping')).result).toEqual({});
  });

  it('refuses an unknown version header on every kind of message', async () => {
    const odd = client.with({ 'mcp-protocol-version': '1999-01-01' });
    expect(await odd.send('ping')).toMatchObject({ status: 400, error: { code: -32022 } });
    expect([await odd.cancel({ id: 1 }), (await odd.fetch()).status]).toEqual([400, 400]);
  });

  it('gives results none of the newer members', async () => {
    expect((await client.send('ping')).result).toEqual({});
    expect(Object.keys((await client.send('tools/list')).result)).toEqual(['tools']);
    const read = await client.send('resources/read', { uri: 'shop://orders/1' });
    expect(Object.keys(read.result)).toEqual(['contents']);
    expect((await client.fetch({ method: 'notifications/initialized' })).status).toBe(202);
  });

  it.each([
    ['nope', {}, -32601],
    ['subscriptions/listen', { notifications: {} }, -32601],
    ['tools/call', { name: 'nope' }, -32602],
    ['resources/read', { uri: 'shop://nope' }, -32002],
    ['resources/subscribe', { uri: 'shop://nope' }, -32002],
    ['logging/setLevel', { level: 'loud' }, -32602],
    ['initialize', {}, -32602],
  ])('fails %s %j with %d and status 200', async (method, params, code) => {
    expect(await client.send(method, params)).toMatchObject({ status: 200, error: { code } });
  });

  it('wraps an array and its schema', async () => {
    const { tools } = (await client.send('tools/list')).result;
    expect(tools.find(({ name }: any) => name === 'numbers').outputSchema).toMatchObject({
      type: 'object',
      properties: { result: { type: 'array' } },
    });
    expect((await client.call('numbers')).result.structuredContent).toEqual({ result: [1, 2] });
    expect((await app.wire.call('numbers')).result.structuredContent).toEqual([1, 2]);
  });

  it('turns a resource link into text for 2025-03-26 only', async () => {
    const oldest = await stranger.initialize('2025-03-26');
    expect((await oldest.call('link')).text).toContain('shop://orders/1');
    expect((await client.call('link')).result.content[0].type).toBe('resource_link');
  });

  it('logs from the level that the session set, in order with progress', async () => {
    const heard = async () => {
      const { earlier } = await client.send('tools/call', { name: 'chatty', _meta: { progressToken: 7 } });
      return earlier.map(({ params }) => params.level ?? params.progressToken);
    };
    expect(await heard()).toEqual(['info', 'error', 7]);
    await client.send('logging/setLevel', { level: 'debug' });
    expect(await heard()).toEqual(['debug', 'info', 'error', 7]);
  });

  it('aborts a cancelled call, and sends no response', async () => {
    const order = randomUUID();
    const call = await client.begin('wait', { order });
    expect(await client.cancel(call)).toBe(202);
    expect(await call.next()).toBeUndefined();
    expect(ledger.of(order)).toEqual(['aborted']);
  });

  it('does not take a disconnect for a cancellation', async () => {
    const order = randomUUID();
    const work = ledger.hold(order, 'work');
    (await client.begin('slow', { order })).leave();
    await client.send('ping');
    work.release();
    expect(await until(() => ledger.of(order)[1])).toBe('finished');
  });

  it('sends subscribed updates and list changes over GET', async () => {
    const uri = 'shop://orders/1';
    const stream = await client.open();
    await client.send('resources/subscribe', { uri });
    await client.call('touch', { uri });
    expect(await stream.next()).toEqual({ jsonrpc: '2.0', method: UPDATED, params: { uri } });
    expect((await stream.next()).method).toBe(TOOLS_CHANGED);
    await client.send('resources/unsubscribe', { uri });
    await client.call('touch', { uri });
    expect((await stream.next()).method).toBe(TOOLS_CHANGED);
    stream.leave();
  });

  it('uses the newest stream, and the older one again when that closes', async () => {
    const uri = 'shop://orders/1';
    const [older, newer] = [await client.open(), await client.open()];
    await client.send('resources/subscribe', { uri });
    await client.call('touch', { uri });
    expect((await newer.next()).method).toBe(UPDATED);
    newer.leave();
    let heard: any;
    void older.next().then((message) => (heard = message));
    await until(() => client.call('touch', { uri: 'other' }).then(() => heard), 5000);
    expect(heard.method).toBe(TOOLS_CHANGED);
    older.leave();
  });

  it('refuses a GET that cannot be a stream', async () => {
    expect((await stranger.fetch()).status).toBe(405);
    expect((await client.with({ accept: 'application/json' }).fetch()).status).toBe(406);
  });

  it('serves a dead session id unless the request needs it', async () => {
    const dead = client.with({ 'mcp-session-id': 'gone' });
    const order = randomUUID();
    expect((await dead.call('chatty')).text).toBe('Done.');
    const refused = [
      await dead.call('refund', { order }),
      await dead.send('logging/setLevel', { level: 'info' }),
      await dead.send('resources/subscribe', { uri: 'shop://orders/1' }),
      await dead.fetch(),
    ];
    expect(refused.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
    expect((await stranger.send('logging/setLevel', { level: 'info' })).status).toBe(400);
    expect(ledger.of(order)).toEqual([]);
  });

  it('applies Origin, limits and routing headers', async () => {
    const foreign = client.with({ origin: 'https://other.example' });
    expect([(await foreign.send('ping')).status, (await foreign.fetch()).status]).toEqual([403, 403]);
    expect((await client.call('touch', { uri: 'x'.repeat(10_000) })).status).toBe(413);
    for (const id of [1, 2]) await client.send('resources/subscribe', { uri: `shop://orders/${id}` });
    const third = await client.send('resources/subscribe', { uri: 'shop://orders/3' });
    expect(third.error.message).toContain('at most 2');
    const mislabelled = client.with({ 'mcp-method': 'tools/list' });
    for (const sender of [mislabelled, client.with({ 'mcp-name': 'link' })])
      expect(await sender.call('numbers')).toMatchObject({ status: 400, error: { code: -32020 } });
    const call = await client.begin('refund', { order: randomUUID() });
    expect([await mislabelled.answer(call.first), await mislabelled.cancel(call)]).toEqual([400, 400]);
    call.leave();
  });

  it('runs an optional task inline, and refuses a required one', async () => {
    const keen = await stranger.initialize('2025-11-25', {
      extensions: { 'io.modelcontextprotocol/tasks': {} },
    });
    expect((await keen.call('optional')).text).toBe('Inline.');
    expect(await keen.call('required')).toMatchObject({
      result: { isError: true },
      text: expect.stringContaining('2026-07-28'),
    });
  });
});

it('refuses every 2025 request with legacy: false', async () => {
  const app = await startApp({ mcp: { legacy: false } });
  const client = new OldClient(app.url, { 'mcp-session-id': 'any' });
  const replies = [
    await client.send('initialize', { protocolVersion: '2025-06-18' }),
    await new OldClient(app.url, { 'mcp-protocol-version': '2025-06-18' }).send('ping'),
  ];
  const { status } = await client.fetch();
  await app.close();
  for (const reply of replies)
    expect(reply).toMatchObject({
      status: 400,
      error: { code: -32022, data: { supported: ['2026-07-28'] } },
    });
  expect(status).toBe(405);
});
