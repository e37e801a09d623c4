import { accept, callTool } from '../elicitation/dialogue.js';
import { OldClient } from '../legacy/old-client.js';
import { type Instance, startInstance } from '../support/instance.js';
import { until } from '../support/until.js';
import { FOLLOWS } from '../tasks/harness.js';

const MIB = 1024 * 1024;
/** The default of 12,000 takes too long to fill here. Every other limit has its default. */
const STREAMS = Number(process.env.STREAMS ?? 2010);

const saying = (text: string) => expect.stringContaining(text);
const nested = (levels: number) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));

async function times<T>(count: number, action: () => Promise<T>) {
  const results: T[] = [];
  while (results.length < count)
    results.push(
      ...(await Promise.all(Array.from({ length: Math.min(50, count - results.length) }, action))),
    );
  return results;
}

let server: Instance;
beforeAll(async () => {
  server = await startInstance(require.resolve('./server.main.ts'), {
    NODE_OPTIONS: '--max-old-space-size=256',
    LIMITS: JSON.stringify({ streams: STREAMS }),
  });
});
afterAll(() => server.kill());
afterEach(async () => expect((await server.wire.call('dto', {})).text).toBe('taken'));

describe('one message', () => {
  it('bodyBytes', async () => {
    const send = (size: number) => server.wire.call('dto', { tags: ['x'.repeat(size)] });
    expect((await send(4 * MIB - 1000)).text).toBe('taken');
    expect(await send(4 * MIB)).toMatchObject({ status: 413, error: { message: saying('4194304 bytes') } });
  });

  it('depth', async () => {
    const send = (levels: number) => server.wire.call('dto', { free: { list: nested(levels - 4) } });
    expect((await send(64)).text).toBe('taken');
    expect(await send(65)).toMatchObject({ status: 400, error: { message: saying('deeper than 64') } });
  });

  it('keys', async () => {
    const send = (count: number) => server.wire.call('dto', { even: Array(count).fill(0) });
    expect((await send(99_900)).text).toBe('taken');
    for (const count of [100_000, 2_000_000])
      expect(await send(count)).toMatchObject({ status: 400, error: { message: saying('100000 keys') } });
  });

  describe.each(['dto', 'zod', 'raw'])('for a %s tool', (tool) => {
    it('keys, in JSON text', async () => {
      const child = JSON.stringify({ children: Array(90_000).fill({}) });
      const { error } = await server.wire.call(tool, { tree: { children: Array(13).fill(child) } });
      expect(error).toMatchObject({ code: -32602, message: saying('100000 keys') });
    });

    it('errors', async () => {
      const { text } = await server.wire.call(tool, { rows: Array(100).fill({}) });
      expect(text!.split('\n').slice(1)).toHaveLength(20);
    });

    it('errors, of nearly 800,000', async () => {
      const { text } = await server.wire.call(tool, { rows: Array(99_000).fill({}) });
      expect(text).toContain('rows[0].name: is required');
    });
  });
});

describe('one call', () => {
  it('resultBytes', async () => {
    expect((await server.wire.call('fill', { size: 4 * MIB - 2 })).text).toHaveLength(4 * MIB - 2);
    expect((await server.wire.call('fill', { size: 4 * MIB + 1 })).text).toContain('limit of 4194304 bytes');
  });

  it('stateBytes', async () => {
    const first = await callTool(server, 'interview');
    const second = await first.answer({ q0: accept({ text: 'x'.repeat(150_000) }) });
    expect(second.asked).toHaveProperty('q1');
    const third = await second.answer({ q1: accept({ text: 'x'.repeat(50_000) }) });
    expect(third.text).toContain('exceed 262144 bytes');
    const { error } = await first.answer({}, { requestState: 'x'.repeat(262_145) });
    expect(error).toMatchObject({ code: -32602, message: saying('at most 262144') });
  });

  it('rounds', async () => {
    let turn = await callTool(server, 'interview');
    for (let n = 0; n < 25; n++) {
      expect(turn.asked).toHaveProperty(`q${n}`);
      turn = await turn.answer({ [`q${n}`]: accept({ text: 'More.' }) });
    }
    expect(turn.text).toContain('after 25 rounds');
  });
});

describe('one instance', () => {
  const listen = (padding?: unknown) =>
    server.wire.open('subscriptions/listen', { notifications: { toolsListChanged: true }, padding });

  it.each([
    ['long text', 'x'.repeat(4_000_000), 8],
    ['many objects', Array(99_000).fill({}), 9],
  ])('heldBytes, with %s', async (_, padding, fitting) => {
    const streams: Response[] = [];
    // The streams of an earlier test may still be closing.
    await until(async () => {
      const response = await listen(padding);
      return response.ok && streams.push(response) === fitting;
    });
    const refused = await listen(padding);
    expect([refused.status, await refused.text()]).toEqual([503, saying('limit of 67108864 bytes')]);
    for (const { body } of streams) await body!.cancel();
  });

  it('waitingCalls, then streams', async () => {
    const client = await new OldClient(server.url).initialize();
    const waiting = await times(2000, () => client.begin('interview'));
    expect(waiting.filter(({ first }) => first.method !== 'elicitation/create')).toEqual([]);
    expect((await client.call('interview')).error.message).toContain('2000 calls are waiting');

    const streams = await times(STREAMS - 2000, () => listen());
    expect(streams.filter(({ ok }) => !ok)).toEqual([]);
    const refused = await listen();
    expect(refused.status).toBe(503);
    expect(await refused.text()).toContain(`limit of ${STREAMS} open streams`);
    expect((await server.wire.call('dto', {})).text).toBe('taken');

    for (const call of waiting) call.leave();
    for (const { body } of streams) void body!.cancel();
    await until(async () => (await listen()).ok);
  }, 240_000);

  const start = (name: string, args: object, caller: string) =>
    server.wire.call(name, args, { capabilities: FOLLOWS, headers: { 'x-api-key': caller } });
  const text = 'x'.repeat(MIB);

  it('the memory store of requests', async () => {
    const call = (key: number) => server.wire.call('keyed', { key: String(key), text });
    let key = 0;
    while (key < 100 && (await call(key)).status === 200) key++;
    expect(key).toBe(24);
    expect(await call(key)).toMatchObject({
      status: 503,
      error: { message: saying('store is unavailable') },
    });
    await until(() => server.output().includes('The in-memory store is full'));
    expect((await call(0)).text).toHaveLength(MIB);
  });

  it('maxLiveTasks', async () => {
    const started = await times(1000, () => start('endless', {}, 'eager'));
    expect(started.filter(({ result }) => !result?.taskId)).toEqual([]);
    expect(await start('endless', {}, 'eager')).toMatchObject({
      status: 429,
      error: { message: saying('1000 unfinished tasks') },
    });
  });

  it('the memory store of tasks', async () => {
    let count = 0;
    while (count < 200 && (await start('export', { text }, 'bulk')).status === 200) count++;
    expect(count).toBeGreaterThan(40);
    expect(await start('export', { text }, 'bulk')).toMatchObject({ status: 503 });
    await until(() => server.output().includes('The in-memory task store is full'));
  });
});
