import { until } from '../support/until.js';
import { VERSION } from '../support/wire.js';
import { type Child, ERAS, ID, textOf, useChildren, YES } from './child.js';

const start = useChildren();
const UPDATED = 'notifications/resources/updated';

describe.each(ERAS)('stdio messages of %s', (era) => {
  const current = era === VERSION;
  let child: Child;
  const echo = (id, text) => child.line(id, 'tools/call', { name: 'echo', arguments: { text } });
  const write = (bytes) => child.process.stdin.write(bytes);
  const refusal = async () => (await child.take(({ id, error }) => error && id === undefined)).error;

  beforeAll(async () => {
    // Each era is given the other's headers, and the client may have one stream.
    const headers = {
      'MCP-Protocol-Version': ERAS.find((other) => other !== era),
      'Mcp-Session-Id': 'stale',
    };
    child = start(era, { headers, limits: { bodyBytes: 2000, streams: 1 } });
    await child.send('tools/list');
  });

  it('answers in the era of the client', async () => {
    expect((await child.send('tools/list')).result.resultType).toBe(current ? 'complete' : undefined);
  });

  it('serves others while a call runs, and sends nothing more for it once it is cancelled', async () => {
    const id = child.startCall('hold');
    await child.notified('notifications/progress');
    expect(textOf(await child.call('echo', { text: 'meanwhile' }))).toBe('meanwhile');
    write(`${echo(id, 'same id')}\n`);
    expect((await refusal()).message).toBe(`A request with the id ${id} is still running.`);
    child.cancel(id);
    await child.logged('hold aborted');
    await child.call('echo', { text: 'after' });
    expect(child.messages.filter((m) => m.id === id || m.params?.progressToken === id)).toEqual([]);
  });

  it('takes a BOM, CRLF and blank lines, and answers no notification or stray response', async () => {
    const before = child.messages.length;
    child.cancel({ not: 'an id' });
    child.write({ id: 'nobody', result: {} });
    write(`\uFEFF\r\n\n \t\n\uFEFF${echo('crlf', 'a\r\nb')}\r\n`);
    expect(textOf(await child.answer('crlf'))).toBe('a\r\nb');
    expect(child.messages.length).toBe(before + 1);
  });

  it('joins a character that is split across chunks', async () => {
    const bytes = Buffer.from(`${echo('split', '💶')}\n`);
    const middle = bytes.indexOf('💶') + 2;
    write(Buffer.concat([Buffer.from(`${echo('first', '')}\n`), bytes.subarray(0, middle)]));
    await child.answer('first');
    write(bytes.subarray(middle));
    expect(textOf(await child.answer('split'))).toBe('💶');
  });

  it('refuses a line as soon as it passes the limit, and serves the next', async () => {
    write('x'.repeat(2001));
    expect((await refusal()).message).toBe('The line is longer than the limit of 2000 bytes.');
    write(`${'x'.repeat(200_000)}\n${echo('fits', 'ok').padEnd(2000)}\n`);
    expect(textOf(await child.answer('fits'))).toBe('ok');
    expect(child.messages.filter(({ error }) => error)).toEqual([]);
  });

  it('reports a line that is not JSON', async () => {
    write('{oops\n');
    expect((await refusal()).code).toBe(-32700);
  });

  it.each(['import banner', 'stray log', 'stray write', 'logger line'])(
    'sends the %s to stderr',
    async (text) => {
      await child.call('noisy');
      expect(await child.logged(text)).toBe(true);
    },
  );

  it('asks before it pays', async () => {
    const id = child.startCall('pay');
    if (current) {
      const { inputRequests, requestState } = (await child.answer(id)).result;
      const inputResponses = { [Object.keys(inputRequests)[0]]: YES };
      const params = { name: 'pay', arguments: {}, requestState, inputResponses };
      expect(textOf(await child.send('tools/call', params))).toBe('paid');
    } else {
      child.write({ id: (await child.notified('elicitation/create')).id, result: YES });
      expect(textOf(await child.answer(id))).toBe('paid');
    }
  });

  it('sends resource updates until the client stops watching', async () => {
    const id = await child.watch();
    await child.call('touch', { times: 1 });
    expect((await child.notified(UPDATED)).params).toEqual({
      uri: 'desk://note',
      ...(current && { _meta: { [ID]: id } }),
    });
    if (current) child.cancel(id);
    else await child.send('resources/unsubscribe', { uri: 'desk://note' });
    await child.call('touch', { times: 1 });
    expect(child.messages.filter((m) => m.method || (current && m.id === id))).toEqual([]);
  });

  if (current) {
    it('runs a task', async () => {
      child.capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
      const { taskId } = (await child.call('double', { n: 21 })).result;
      const ended = await until(async () => {
        const { result } = await child.send('tasks/get', { taskId });
        return result.status === 'completed' && result;
      });
      expect(textOf(ended)).toBe('42');
    });
  } else {
    it('runs a task as a plain call', async () => {
      expect(textOf(await child.call('double', { n: 21 }))).toBe('42');
    });

    it('withdraws the question of a cancelled call', async () => {
      const id = child.startCall('pay');
      const question = await child.notified('elicitation/create');
      child.cancel(id);
      expect((await child.notified('notifications/cancelled')).params.requestId).toBe(question.id);
      await child.send('ping');
      expect(child.messages.filter((message) => message.id === id)).toEqual([]);
    });
  }

  it('answers all piped input, with no newline at its end, and exits with no adapter loaded', async () => {
    const ids = Array.from({ length: 300 }, (_, index) => `piped ${index}`);
    expect(await child.end(ids.map((id) => echo(id, id.padEnd(1500))).join('\n'))).toBe(0);
    expect(
      child.messages
        .filter(({ id }) => ids.includes(id))
        .map((m) => textOf(m).trim())
        .sort(),
    ).toEqual(ids.sort());
    expect(child.stderr).toContain('closed by stdin\nadapter files: 0');
  });
});
