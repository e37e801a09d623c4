import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Controller, Get, Injectable } from '@nestjs/common';
import { propagation, SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { McpExtension, McpMethod, Tool } from 'nest-mcp-kit';
import { McpTelemetryModule } from 'nest-mcp-kit/otel';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { Bank, Batches, Gate, Recorder, SIGNED_IN, TOKEN } from '../audit/bank.js';
import { instance } from '../audit/instance.js';
import { OldClient } from '../legacy/old-client.js';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { describeRedis, startRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { TaskClient } from '../tasks/harness.js';
import { PARENT_ID, startSdk, TRACE_ID, traceparent } from './sdk.js';

const sdk = startSdk();
const named = (name: string) => sdk.spans().filter((span) => span.name === name);
const meta = { traceparent, tracestate: 'rojo=1', baggage: 'plan=gold' };
beforeEach(() => sdk.reset());

@Injectable()
class Traced {
  @Task()
  @Tool({ name: 'query', description: 'Makes a span of its own' })
  async query() {
    await new Promise(setImmediate);
    sdk.tracer.startSpan('SELECT').end();
    return propagation.getActiveBaggage()?.getEntry('plan')?.value;
  }
}

@Controller('rates')
class Rates {
  @Get()
  @Tool({ name: 'rates', description: 'Is a route' })
  list() {
    sdk.tracer.startSpan('SELECT').end();
  }
}

@McpExtension('com.example/usage')
class Usage {
  @McpMethod('usage/get')
  get() {}
}

/** Stands in for HTTP instrumentation. */
const httpSpan = (request, _response, next) =>
  request.headers['x-traced'] ? sdk.tracer.startActiveSpan('POST', (span) => (next(), span.end())) : next();

describe.each(adapters)('telemetry on %s', (adapter) => {
  const audit = new Recorder();
  let app: TestApp;
  beforeAll(async () => {
    app = await startApp({
      adapter,
      imports: [McpTasksModule.forRoot(), McpTelemetryModule.forRoot()],
      controllers: [Rates],
      providers: [Gate, Usage, Bank, Batches, Traced, audit.provider],
      configure: (nest) => nest.use(httpSpan),
    });
  });
  afterAll(() => app.close());

  it('describes a tool call by the conventions, with no arguments or result', async () => {
    await app.wire.call('pay', { amount: 5 });
    const shared = {
      'mcp.method.name': 'tools/call',
      'mcp.protocol.version': '2026-07-28',
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'pay',
      'network.transport': 'tcp',
      'network.protocol.name': 'http',
      'network.protocol.version': '1.1',
    };
    expect(sdk.spans()).toMatchObject([
      { name: 'tools/call pay', kind: SpanKind.SERVER, status: { code: SpanStatusCode.UNSET } },
    ]);
    expect(sdk.spans()[0].attributes).toEqual({
      ...shared,
      'jsonrpc.request.id': '1',
      'client.address': '127.0.0.1',
      'client.port': expect.any(Number),
    });
    const { descriptor, dataPoints } = await sdk.histogram();
    expect(descriptor).toMatchObject({ name: 'mcp.server.operation.duration', unit: 's' });
    expect(dataPoints.map(({ attributes }) => attributes)).toEqual([shared]);
    const boundaries = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];
    expect(dataPoints[0].value).toMatchObject({ count: 1, buckets: { boundaries } });
    const [seconds, nanoseconds] = sdk.spans()[0].duration;
    expect(dataPoints[0].value.sum).toBeCloseTo(seconds + nanoseconds / 1e9, -0.5);
  });

  it("continues the client's trace into the handler, and links the HTTP span", async () => {
    const { text } = await app.wire.call('query', {}, { meta, headers: { 'x-traced': '1' } });
    const [span] = named('tools/call query');
    expect(text).toBe('gold');
    expect(span.parentSpanContext).toMatchObject({ traceId: TRACE_ID, spanId: PARENT_ID });
    expect(span.spanContext().traceState?.get('rojo')).toBe('1');
    expect(span.links).toMatchObject([{ context: named('POST')[0].spanContext() }]);
    expect(named('SELECT')[0].parentSpanContext).toEqual(span.spanContext());
    expect(audit.events.at(-1)?.traceId).toBe(TRACE_ID);
  });

  it('keeps the span active in a route that is a tool', async () => {
    await app.wire.call('rates');
    expect(named('SELECT')[0].parentSpanContext).toEqual(named('tools/call rates')[0].spanContext());
  });

  it('counts the reads that check a subscription as part of it', async () => {
    const client = await new OldClient(app.url).initialize();
    await client.send('resources/subscribe', { uri: 'accounts://1' });
    expect(sdk.spans().map(({ name }) => name)).toEqual(['initialize', 'resources/subscribe']);
  });

  it.each([undefined, 'nonsense', 7, [traceparent], { a: 1 }])(
    'is a child of the HTTP span when the context is %j',
    async (value) => {
      const broken = { traceparent: value, tracestate: value, baggage: value };
      const { status } = await app.wire.send(
        'tools/list',
        {},
        { meta: broken, headers: { 'x-traced': '1' } },
      );
      expect(status).toBe(200);
      expect(named('tools/list')).toMatchObject([
        { parentSpanContext: named('POST')[0].spanContext(), links: [] },
      ]);
    },
  );

  it.each([
    ['crash', {}, 'tool_error', undefined],
    ['close', {}, '403', '403'],
    ['pay', { 'x-gate': 'token' }, '401', '401'],
  ])('marks the failure of %s %j', async (name, headers, type, code) => {
    await app.wire.call(name, {}, { headers });
    const [span] = named(`tools/call ${name}`);
    expect(span.status).toEqual({ code: SpanStatusCode.ERROR });
    for (const { attributes } of [span, ...(await sdk.histogram()).dataPoints])
      expect([attributes['error.type'], attributes['rpc.response.status_code']]).toEqual([type, code]);
  });

  it("names prompts and extensions' methods, and keeps URIs out of names and metrics", async () => {
    await app.wire.send('prompts/get', { name: 'greet' });
    await app.wire.send('usage/get');
    await app.wire.send('resources/read', { uri: 'accounts://4711' });
    expect(sdk.spans()).toMatchObject([
      { name: 'prompts/get greet', attributes: { 'gen_ai.prompt.name': 'greet' } },
      { name: 'usage/get', attributes: { 'mcp.method.name': 'usage/get' } },
      { name: 'resources/read', attributes: { 'mcp.resource.uri': 'accounts://4711' } },
    ]);
    expect(JSON.stringify(await sdk.histogram())).not.toContain('4711');
  });

  it('gives strangers no way to add series or span names', async () => {
    for (const word of ['made-up-1', 'made-up-2', 'made-up-3']) {
      await app.wire.send(word);
      await app.wire.send(word, {}, { headers: { 'x-gate': 'token' } });
      await app.wire.call(word);
      await app.wire.send('prompts/get', { name: word });
      await new OldClient(app.url, { 'mcp-protocol-version': word }).initialize();
    }
    const { dataPoints } = await sdk.histogram();
    expect(dataPoints.map(({ value }) => value.count)).toEqual([3, 3, 3, 3, 3]);
    expect(JSON.stringify(dataPoints)).not.toContain('made-up');
    expect([...new Set(sdk.spans().map(({ name }) => name))]).toEqual([
      '_OTHER',
      'tools/call',
      'prompts/get',
      'initialize',
    ]);
    expect(named('tools/call')[0].attributes['gen_ai.tool.name']).toBe('made-up-1');
  });

  it('traces a 2025-era call, and keeps its session id to itself', async () => {
    const client = await new OldClient(app.url).initialize();
    await client.send('tools/call', { name: 'pay', arguments: { amount: 5 }, _meta: meta });
    const [{ attributes, parentSpanContext }] = named('tools/call pay');
    expect(parentSpanContext?.spanId).toBe(PARENT_ID);
    expect(attributes).toMatchObject({
      'mcp.protocol.version': '2025-11-25',
      'mcp.session.id': expect.any(String),
    });
    expect(attributes['mcp.session.id']).not.toBe(client.headers['mcp-session-id']);
  });

  it('marks the run of a cancelled task', async () => {
    const client = new TaskClient(app);
    const taskId = await client.start('endless');
    await client.when(taskId, ({ statusMessage }) => statusMessage);
    await client.cancel(taskId);
    const run = await until(() => sdk.spans().find(({ kind }) => kind === SpanKind.CONSUMER));
    expect(run.attributes['error.type']).toBe('cancelled');
  });
});

it('captures arguments and results when asked, less credentials', async () => {
  const useFactory = () => ({ capture: { arguments: true, results: true } });
  const app = await startApp({
    imports: [McpTelemetryModule.forRootAsync({ useFactory })],
    providers: [Bank],
  });
  await app.wire.call('pay', { amount: 5, note: TOKEN }, { headers: SIGNED_IN });
  await app.wire.call('nothing');
  const { result } = await app.wire.send('server/discover');
  await app.close();
  const [{ attributes }, unknown] = sdk.spans();
  expect(attributes['gen_ai.tool.call.arguments']).toBe('{"amount":5,"note":"[redacted]"}');
  expect(attributes['gen_ai.tool.call.result']).toContain('{"paid":5,"accessToken":"[redacted]"}');
  expect(attributes['gen_ai.tool.call.result']).not.toContain('issued-just-now');
  expect(unknown.status.message).toBe('Unknown tool: "nothing"');
  expect(result.capabilities.extensions).toBeUndefined();
});

it('traces and audits on stdio', async () => {
  const client = new Client({ name: 'host', version: '1' });
  const args = ['-r', join(__dirname, '../support/register.cjs'), join(__dirname, 'stdio.main.ts')];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));
  try {
    await client.callTool({ name: 'pay', arguments: { amount: 5 }, _meta: meta });
    const recorded: any = (await client.callTool({ name: 'recorded' })).structuredContent;
    expect(recorded).toMatchObject({
      parent: PARENT_ID,
      attributes: { 'network.transport': 'pipe' },
      event: { transport: 'stdio', principal: 'alice', client: { name: 'host' }, traceId: TRACE_ID },
    });
    expect(Object.keys(recorded.attributes).join()).not.toMatch(/client\.|network\.protocol/);
  } finally {
    await client.close();
  }
});

describeRedis('a task on another instance', () => {
  it('runs in a child span of the request that created it, and is not counted twice', async () => {
    const redis = await startRedis();
    const start = (worker: boolean) =>
      startApp(instance(redis.url, worker, { imports: [McpTelemetryModule.forRoot()], providers: [Traced] }));
    const api = await start(false);
    const client = new TaskClient(api, SIGNED_IN);
    const { result } = await client.wire.call('query', {}, { meta });
    // Started afterwards, so the trace can only have come through Redis.
    const worker = await start(true);
    try {
      const [request, run] = await until(() => named('tools/call query')[1] && named('tools/call query'));
      expect((await client.ended(result.taskId)).result.content[0].text).toBe('gold');
      expect(run).toMatchObject({
        kind: SpanKind.CONSUMER,
        parentSpanContext: { traceId: TRACE_ID, spanId: request.spanContext().spanId, isRemote: true },
      });
      expect(named('SELECT')[0].parentSpanContext).toEqual(run.spanContext());
      const { dataPoints } = await sdk.histogram();
      const calls = dataPoints.filter(({ attributes }) => attributes['gen_ai.tool.name']);
      expect(calls).toMatchObject([{ value: { count: 1 } }]);
    } finally {
      await Promise.all([api.close(), worker.close()]);
      await redis.stop();
    }
  });
});
