import { Injectable } from '@nestjs/common';
import { Transform, Type } from 'class-transformer';
import * as v from 'class-validator';
import { Arg, ElicitContext, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { z } from 'zod';
import { parseMessage } from '../../lib/protocol/message.parser.js';
import { startApp, type TestApp } from '../support/app.js';
import { messagesOf } from '../support/wire.js';
import { FOLLOWS, INLINE, TaskClient } from '../tasks/harness.js';

const RAW = { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] } as const;

class Plain {
  @v.IsNumber() n: number;
}

class Converted {
  @v.IsNumber() @Type(() => Number) @Transform(({ value }) => Number(value)) n: number;
}

@Injectable()
class Numbers {
  readonly received: unknown[] = [];

  @Tool({ name: 'dto' }) dto({ n }: Plain) {
    this.received.push(n);
  }

  @Tool({ name: 'converted' }) converted({ n }: Converted) {
    this.received.push(n);
  }

  @Tool({ name: 'arg' }) arg(@Arg('n') n: number) {
    this.received.push(n);
  }

  @Tool({ name: 'raw', input: RAW }) raw({ n }: any) {
    this.received.push(n);
  }

  @Tool({ name: 'zod', input: z.object({ n: z.number() }) }) zod({ n }: any) {
    this.received.push(n);
  }

  @Tool({ name: 'coerced', input: z.object({ n: z.coerce.number() }) }) coerced({ n }: any) {
    this.received.push(n);
  }

  @Tool({ name: 'free', input: { type: 'object' } }) free({ n }: any) {
    this.received.push(n);
  }

  @Task() @Tool({ name: 'ask' }) async ask(ctx: ElicitContext) {
    this.received.push((await ctx.elicit('form', { message: 'Which?', schema: RAW })).content);
  }
}

let app: TestApp;
const received = () => app.app.get(Numbers).received.splice(0);

/** JavaScript cannot write these numbers, so a string such as `"#12"` is sent as the number 12. */
const { fetch } = globalThis;
beforeAll(async () => {
  app = await startApp({ imports: [McpTasksModule.forRoot()], providers: [Numbers] });
  globalThis.fetch = (url, init) =>
    fetch(url, { ...init, body: (init!.body as string).replace(/"#(.*?)"/g, '$1') });
});
afterAll(() => {
  globalThis.fetch = fetch;
  return app.close();
});

const ROUNDED = '#9007199254740993';
const REFUSAL = /n: is beyond ±9007199254740991/;
const TOOLS = ['dto', 'converted', 'arg', 'raw', 'zod', 'coerced', 'free'];

it.each(TOOLS)('a %s tool refuses a number that parsing changes, and takes large floats', async (tool) => {
  // The last is what a host in JavaScript makes of the first.
  for (const n of [ROUNDED, '#-10000000000000000001', `${ROUNDED}.0`, '#1e999', 2 ** 53]) {
    const { result, text } = await app.wire.call(tool, { n });
    expect([result.isError, text]).toEqual([true, expect.stringMatching(REFUSAL)]);
  }
  const floats = [2 ** 53 - 1, 0.1 + 0.2, 1.5e18, 1e20, 1e21, 6.02e23, -Number.MAX_VALUE];
  for (const n of floats) await app.wire.call(tool, { n });
  expect(received()).toEqual(floats);
});

it.each(TOOLS.slice(0, -1))('a %s tool does not round such digits in a string either', async (tool) => {
  expect((await app.wire.call(tool, { n: ROUNDED.slice(1) })).result.isError).toBe(true);
  expect(received()).toEqual([]);
});

it('names the place in a free-form value, and looks at neither strings nor _meta', async () => {
  const { text } = await app.wire.call('free', { a: [1e21, { n: ROUNDED }] });
  expect(text).toContain('\na[1].n: is beyond');
  const quoted = '"9007199254740993\\';
  await app.wire.call('free', { n: quoted }, { meta: { at: ROUNDED } });
  expect(received()).toEqual([quoted]);
});

it('finds the number behind 4 MB of escapes', () => {
  const text = `{"jsonrpc":"2.0","id":1,"method":"m","params":{"s":"${'\\n'.repeat(2e6)}","n":9007199254740993}}`;
  expect(parseMessage(Buffer.from(text), { depth: 9, keys: 9 })).toMatchObject({ rounded: ['n'] });
});

describe('an answer with such a number is asked for again', () => {
  const answer = { action: 'accept', content: { n: ROUNDED } };
  afterEach(() => expect(received()).toEqual([]));

  it('in a round', async () => {
    const wire = app.wire.with({ capabilities: INLINE });
    const { requestState } = (await wire.call('ask')).result;
    const params = { name: 'ask', requestState, inputResponses: { form: answer } };
    expect((await wire.send('tools/call', params)).result.inputRequests.form.params.message).toMatch(REFUSAL);
  });

  it('in a task', async () => {
    const client = new TaskClient(app);
    const id = await client.start('ask');
    await client.asking(id, 'form');
    await client.update(id, { form: answer });
    expect((await client.asking(id, 'form#2')).inputRequests['form#2'].params.message).toMatch(REFUSAL);
  });

  it('of a 2025-era client', async () => {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const post = (message: object) =>
      globalThis.fetch(app.url, {
        method: 'POST',
        headers,
        body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      });
    const params = {
      protocolVersion: '2025-11-25',
      capabilities: FOLLOWS,
      clientInfo: { name: 'a', version: '1' },
    };
    const session = (await post({ id: 1, method: 'initialize', params })).headers.get('mcp-session-id');
    Object.assign(headers, { 'mcp-session-id': session, 'mcp-protocol-version': '2025-11-25' });
    const stream = messagesOf(await post({ id: 2, method: 'tools/call', params: { name: 'ask' } }));
    await post({ id: (await stream.next()).value.id, result: answer });
    expect((await stream.next()).value.params.message).toMatch(REFUSAL);
    await stream.return(undefined);
  });
});

it('finds a large number behind a string of millions of escapes', () => {
  const args = `{"text":"${'\\n'.repeat(8_000_000)}","n":9007199254740993}`;
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"arguments":${args}}}`;
  const message = parseMessage(Buffer.from(body), { depth: 10, keys: 100 });
  expect(message.kind === 'request' && message.rounded).toEqual(['n']);
});
