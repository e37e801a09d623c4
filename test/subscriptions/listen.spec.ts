import { once } from 'node:events';
import type { Server } from 'node:http';
import { connect, type Socket } from 'node:net';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { CallHandler, ExecutionContext } from '@nestjs/common';
import compression from 'compression';
import { McpNotifier } from 'nest-mcp-kit';
import { map, timeout } from 'rxjs';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { VERSION } from '../support/wire.js';
import { ADMIN, ID, listen, Orders, watchedTopics } from './support.js';

const TIMEOUT_MS = 300;
const TOOLS = { toolsListChanged: true };

const interceptor = {
  intercept: (context: ExecutionContext, next: CallHandler) =>
    next.handle().pipe(
      timeout(TIMEOUT_MS),
      map((value) => {
        if (context.switchToHttp().getRequest().headers['x-fail']) throw new Error('Too late.');
        return value;
      }),
    ),
};

describe.each(adapters)('subscriptions/listen on %s', (adapter) => {
  let t: TestApp;
  let notifier: McpNotifier;
  beforeAll(async () => {
    t = await startApp({
      adapter,
      providers: [Orders],
      mcp: { limits: { streams: 2, subscriptions: 5, keepAliveMs: 50, streamBufferBytes: 200_000 } },
      configure(app) {
        app.useGlobalInterceptors(interceptor);
        if (adapter === 'express') app.use(compression({ threshold: 0 }));
      },
    });
    notifier = t.app.get(McpNotifier);
  });
  // Every test also shows that nothing is left of its streams.
  afterEach(() => until(() => watchedTopics(t) === 0, 5000));
  afterAll(() => t.close());

  it('acknowledges first, and sends each stream what it asked for under its own id', async () => {
    const filter = { promptsListChanged: true, resourceSubscriptions: ['orders://1'] };
    const a = await listen(t.wire, { ...filter, toolsListChanged: false, unknown: true });
    const b = await listen(t.wire, { ...TOOLS, resourcesListChanged: true });
    expect(a.first).toEqual({
      jsonrpc: '2.0',
      method: 'notifications/subscriptions/acknowledged',
      params: { notifications: filter, _meta: { [ID]: 1 } },
    });
    await notifier.toolsChanged();
    await notifier.resourceUpdated('orders://2');
    await notifier.resourceUpdated('orders://1');
    await notifier.promptsChanged();
    await notifier.resourcesChanged();
    expect([await a.next(), await a.next(), await b.next(), await b.next()]).toMatchObject([
      { method: 'notifications/resources/updated', params: { uri: 'orders://1', _meta: { [ID]: 1 } } },
      { method: 'notifications/prompts/list_changed', params: { _meta: { [ID]: 1 } } },
      { method: 'notifications/tools/list_changed', params: { _meta: { [ID]: 2 } } },
      { method: 'notifications/resources/list_changed', params: { _meta: { [ID]: 2 } } },
    ]);
    a.leave();
    b.leave();
  });

  it.each([
    [undefined, ['orders://1']],
    [ADMIN, ['orders://1', 'audit://log']],
  ])('watches only what the caller may read (%j)', async (options, readable) => {
    const resourceSubscriptions = [
      'orders://foreign',
      'orders://1',
      'audit://log',
      'no://such',
      'orders://1',
    ];
    const stream = await listen(t.wire, { resourceSubscriptions }, options);
    expect(stream.honoured).toEqual({ resourceSubscriptions: readable });
    for (const uri of ['orders://foreign', 'no://such', 'audit://log', 'orders://1'])
      await notifier.resourceUpdated(uri);
    expect((await stream.next()).params.uri).toBe(readable.at(-1));
    stream.leave();
  });

  it.each([
    [undefined, 'must be an object'],
    [{ toolsListChanged: 'yes' }, 'must be a boolean'],
    [{ ...TOOLS, resourceSubscriptions: [1] }, 'at most 5 strings'],
    [{ resourceSubscriptions: [...'abcdef'] }, 'at most 5 strings'],
  ])('refuses the filter %j', async (notifications, message) => {
    const { error } = await t.wire.send('subscriptions/listen', { notifications });
    expect(error).toMatchObject({ code: -32602, message: expect.stringContaining(message) });
  });

  it('refuses a client that takes no stream', async () => {
    const { response } = await listen(t.wire, TOOLS, { headers: { accept: 'application/json' } });
    expect(response.status).toBe(406);
  });

  it('caps the streams, and frees the place of a client that leaves', async () => {
    const open = [await listen(t.wire, TOOLS), await listen(t.wire, { promptsListChanged: true })];
    expect((await listen(t.wire, TOOLS)).response.status).toBe(503);
    open.pop()!.leave();
    await until(() => watchedTopics(t) === 1);
    open.push(await listen(t.wire, TOOLS));
    expect(open[1].honoured).toEqual(TOOLS);
    for (const stream of open) stream.leave();
  });

  it('lets go of the response of a client that has left', async () => {
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    let response: WeakRef<object> | undefined;
    (t.app.getHttpServer() as Server).once('request', (_request, raw) => (response = new WeakRef(raw)));
    (await listen(t.wire, { ...TOOLS, resourceSubscriptions: ['orders://1'] })).leave();
    await until(() => (collect(), !response!.deref()), 10_000);
    expect(response!.deref()).toBeUndefined();
  });

  it('sends keep-alives', async () => {
    const response = await t.wire.open('subscriptions/listen', { notifications: TOOLS });
    let text = '';
    for await (const chunk of response.body!.pipeThrough(new TextDecoderStream()))
      if ((text += chunk).endsWith(':\n\n:\n\n')) break;
    expect(text).toMatch(/acknowledged.*\n\n:\n\n:\n\n/);
  });

  it('outlives a time-out interceptor, and is not compressed', async () => {
    const stream = await listen(t.wire, TOOLS, { headers: { 'accept-encoding': 'gzip' } });
    expect(stream.response.headers.get('content-encoding')).toBeNull();
    await setTimeout(TIMEOUT_MS + 100);
    await notifier.toolsChanged();
    expect((await stream.next()).method).toBe('notifications/tools/list_changed');
    stream.leave();
  });

  it('frees a stream whose request an interceptor fails afterwards', async () => {
    const { error } = await t.wire.send(
      'subscriptions/listen',
      { notifications: TOOLS },
      { headers: { 'x-fail': '1' } },
    );
    expect(error.code).toBe(-32603);
    expect(watchedTopics(t)).toBe(0);
  });

  it('bounds the buffer of a reader that stops, and releases its socket', async () => {
    const uri = `orders://${'x'.repeat(8000)}`;
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': VERSION,
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    const params = { _meta, notifications: { resourceSubscriptions: [uri] } };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'subscriptions/listen', params });
    const accepted = once(t.app.getHttpServer() as Server, 'request');
    const client = connect(Number(new URL(t.url).port), '127.0.0.1').pause();
    client.write(
      `POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nAccept: text/event-stream\r\n` +
        `MCP-Protocol-Version: ${VERSION}\r\nMcp-Method: subscriptions/listen\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
    const socket: Socket = (await accepted)[0].socket;
    await until(() => watchedTopics(t) === 1);
    let buffered = 0;
    for (let sent = 0; watchedTopics(t) > 0 && sent < 10_000; sent++) {
      await notifier.resourceUpdated(uri);
      await setImmediate();
      buffered = Math.max(buffered, socket.writableLength);
    }
    expect(buffered).toBeGreaterThan(200_000);
    expect(buffered).toBeLessThan(220_000);
    // The server waits five seconds for the reader, which the test need not.
    await until(() => socket.timeout === 5000);
    socket.setTimeout(20);
    await until(() => socket.destroyed);
    client.destroy();
  });

  it('serves the official client', async () => {
    const client = new Client({ name: 'spec', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
    await client.connect(new StreamableHTTPClientTransport(new URL(t.url)));
    const updated: string[] = [];
    client.setNotificationHandler(
      'notifications/resources/updated',
      ({ params }) => void updated.push(params.uri),
    );
    const subscription = await client.listen({ resourceSubscriptions: ['orders://1', 'audit://log'] });
    expect(subscription.honoredFilter).toEqual({ resourceSubscriptions: ['orders://1'] });
    await notifier.resourceUpdated('orders://1');
    expect(await until(() => updated[0])).toBe('orders://1');
    await subscription.close();
    await until(() => watchedTopics(t) === 0);
    await client.close();
  });
});

it('ends a stream with its result when the guards are due again', async () => {
  const t = await startApp({ mcp: { limits: { streamMs: 50, keepAliveMs: 20 } } });
  const { result } = await t.wire.send('subscriptions/listen', { notifications: TOOLS });
  await t.close();
  expect(result).toMatchObject({ resultType: 'complete', _meta: { [ID]: 1 } });
});
