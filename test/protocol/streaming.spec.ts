import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { McpContext, McpError, Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { until } from '../support/until.js';
import { messagesOf } from '../support/wire.js';
import { useApp } from './fixture.js';

@Injectable()
class JobsService {
  signal?: AbortSignal;

  @Tool({ name: 'work' })
  work(context: McpContext) {
    this.signal = context.signal;
    context.progress(1, 2, 'line\n\nbreak');
    context.progress(1);
    context.progress(2, 2);
    context.log('debug', 'detail');
    context.log('error', { n: 1n }, 'jobs');
    return 'done';
  }

  @Tool({ name: 'fail' })
  fail(context: McpContext) {
    context.progress(1);
    throw McpError.invalidParams('Too late');
  }

  @Tool({ name: 'wait' })
  async wait(context: McpContext) {
    this.signal = context.signal;
    context.progress(1);
    await setTimeout(60_000, undefined, { signal: context.signal });
  }
}

const meta = { progressToken: 0 };

describe.each(adapters)('replies on %s', (adapter) => {
  const t = useApp({ adapter, providers: [JobsService] });
  const jobs = () => t.app.get(JobsService);

  it('are JSON when nothing was asked for', async () => {
    const { headers, text } = await t.wire.call('work');
    expect([headers.get('content-type'), text]).toEqual(['application/json; charset=utf-8', 'done']);
    expect(jobs().signal?.aborted).toBe(false);
  });

  it.each([undefined, '*/*', 'application/json'])('are JSON for Accept: %s', async (accept) => {
    const reply = await t.wire.call('work', {}, { meta, headers: { accept } });
    expect(reply).toMatchObject({ text: 'done', notifications: [] });
    expect(reply.headers.get('content-type')).toContain('application/json');
  });

  it('stream growing progress, with the headers set so far', async () => {
    const origin = 'http://localhost:1';
    const { headers, notifications, text } = await t.wire.call('work', {}, { meta, headers: { origin } });
    expect(Object.fromEntries(headers)).toMatchObject({
      'content-type': 'text/event-stream',
      'x-accel-buffering': 'no',
      'access-control-allow-origin': origin,
    });
    expect(notifications.map(({ params }) => params)).toEqual([
      { progressToken: 0, progress: 1, total: 2, message: 'line\n\nbreak' },
      { progressToken: 0, progress: 2, total: 2 },
    ]);
    expect(text).toBe('done');
  });

  it('stream logs from the level that was asked for', async () => {
    const reply = await t.wire.call('work', {}, { meta: { 'io.modelcontextprotocol/logLevel': 'info' } });
    expect(reply.notifications).toEqual([
      {
        jsonrpc: '2.0',
        method: 'notifications/message',
        params: { level: 'error', logger: 'jobs', data: { n: '1' } },
      },
    ]);
  });

  it('end a stream with the error', async () => {
    expect(await t.wire.call('fail', {}, { meta })).toMatchObject({
      status: 200,
      error: { message: 'Too late' },
    });
  });

  it.each([
    ['before any reply', {}],
    ['during a stream', meta],
  ])('abort the signal when the client leaves %s, and log no failure', async (_, asked) => {
    jobs().signal = undefined;
    const client = new AbortController();
    const opening = t.wire.open('tools/call', { name: 'wait' }, { meta: asked, signal: client.signal });
    if (asked === meta) expect((await messagesOf(await opening).next()).value.params.progress).toBe(1);
    const signal = await until(() => jobs().signal);
    expect(signal.aborted).toBe(false);
    client.abort();
    await opening.catch(() => undefined);
    await until(() => signal.aborted);
    expect((await t.wire.call('work')).text).toBe('done');
    expect(t.logs.join()).not.toContain('JobsService.wait failed');
  });
});
