import { VERSION } from '../support/wire.js';
import { ERAS, ID, textOf, useChildren, YES } from './child.js';

const start = useChildren();
const [, LEGACY] = ERAS;
const UPDATED = 'notifications/resources/updated';
// Longer than a test may take, so an exit that waits for it fails.
const PATIENT = { limits: { shutdownMs: 600_000 } };
const SMALL = { limits: { streamBufferBytes: 1000, resultBytes: 1000 } };

describe('the end of stdin', () => {
  it('ends a subscription with its result, then notifications/cancelled', async () => {
    const child = start(VERSION, PATIENT);
    const id = await child.watch();
    const refused = await child.send('subscriptions/listen', { notifications: 5 });
    await child.call('pay');
    expect(await child.end()).toBe(0);
    expect(child.messages.slice(-2)).toMatchObject([
      { id, result: { resultType: 'complete', _meta: { [ID]: id } } },
      { method: 'notifications/cancelled', params: { requestId: id, _meta: { [ID]: id } } },
    ]);
    expect(child.messages.filter(({ params }) => params?.requestId === refused.id)).toEqual([]);
  });

  it('stops a call that waits for an answer', async () => {
    const child = start(LEGACY, PATIENT);
    await child.watch();
    const id = child.startCall('pay');
    await child.notified('elicitation/create');
    expect(await child.end()).toBe(0);
    expect(textOf(await child.answer(id))).toMatch(/did not answer/);
    expect(child.stderr).not.toContain('payment made');
  });

  it('answers a call that outlasts shutdownMs with an error', async () => {
    const child = start(LEGACY, { limits: { shutdownMs: 50 } });
    const id = child.startCall('hold');
    expect(await child.end()).toBe(0);
    expect((await child.answer(id)).error.message).toMatch(/stopped before the request finished/);
  });
});

describe('a signal or a lost client', () => {
  it('on SIGTERM, finishes a running call and writes all of its answer', async () => {
    const child = start(VERSION, PATIENT);
    const id = child.startCall('outlast');
    await child.notified('notifications/progress');
    child.process.kill('SIGTERM');
    expect(await child.closed).toEqual([0, null]);
    expect(textOf(await child.answer(id))).toHaveLength(1_000_000);
    expect(child.stderr).toContain('closed by SIGTERM');
  });

  it('exits when the client closes stdout and stderr', async () => {
    const child = start(VERSION, PATIENT);
    child.process.stdout.destroy();
    child.process.stderr.destroy();
    child.startCall('noisy');
    expect(await child.closed).toEqual([0, null]);
  });
});

describe('a boot failure', () => {
  it.each([
    [{ broken: true, logger: false }, 'No database.'],
    [{ limits: { depth: -1 } }, 'McpModule cannot start'],
    [{ guarded: 'late' }, 'was added after the server had booted'],
    [{ server: 'other' }, 'Name one of this app'],
  ])('with %j goes to stderr, and the exit code is 1', async (scenario, cause) => {
    const child = start(VERSION, scenario);
    expect(await child.closed).toEqual([1, null]);
    expect([child.messages, child.stderr]).toEqual([[], expect.stringContaining(cause)]);
  });
});

describe('a slow reader', () => {
  async function fallBehind(era) {
    const child = start(era, SMALL);
    const watching = await child.watch();
    child.process.stdout.pause();
    const touching = child.startCall('touch', { times: 20_000 });
    await child.logged('touched 20000');
    return { child, watching, touching };
  }

  it('loses its subscription, is told so, and gets every answer after stdin has ended', async () => {
    const { child, watching, touching } = await fallBehind(VERSION);
    child.process.stdin.end();
    await child.logged('closed by stdin');
    child.process.stdout.resume();
    expect(await child.closed).toEqual([0, null]);
    expect(child.messages.filter(({ method }) => method === UPDATED).length).toBeLessThan(20_000);
    expect(child.messages.flatMap(({ id }) => id ?? []).sort()).toEqual([watching, touching]);
    expect((await child.notified('notifications/cancelled')).params.requestId).toBe(watching);
  });

  it('of the 2025 era is still asked, and still notified', async () => {
    const { child } = await fallBehind(LEGACY);
    const id = child.startCall('pay');
    child.startCall('noisy');
    await child.logged('stray log');
    child.process.stdout.resume();
    child.write({ id: (await child.notified('elicitation/create')).id, result: YES });
    expect(textOf(await child.answer(id))).toBe('paid');
    expect(child.messages.splice(0).length).toBeLessThan(20_000);
    await child.call('touch', { times: 1 });
    expect((await child.notified(UPDATED)).params.uri).toBe('desk://note');
  });
});
