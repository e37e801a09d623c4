import { setTimeout } from 'node:timers/promises';
import { describeRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { RESUMED_RUN, scenario, type TaskApp, type TaskFleet, WHOLE_RUN } from './task-fleet.js';

const PERSISTENT = ['--appendonly', 'yes', '--appendfsync', 'always'];
const PROMISED_MS = 15_000;
const WORKING = { tasks: { worker: true } };

/** Starts a task and holds it at an event. */
async function held({ ledger }: TaskFleet, api: TaskApp, tool: string, order: string, event = 'between') {
  const hold = ledger.hold(order, event);
  const id = await api.start(tool, order);
  await hold.reached();
  return { id, release: hold.release };
}

async function waiting(api: TaskApp, tool: string, order: string) {
  const id = await api.start(tool, order, true);
  expect(await api.settled(id)).toMatchObject({ status: 'input_required' });
  return id;
}

const failedWith = (reason: string) => ({
  status: 'failed',
  error: { message: expect.stringContaining(reason) },
});

describeRedis('tasks, with default settings, while instances and Redis fail', () => {
  scenario('26: a task that kills its workers fails after three attempts', async (fleet) => {
    const [api] = await Promise.all([fleet.app(), fleet.worker(), fleet.worker(), fleet.worker()]);
    expect(await api.settled(await api.start('poison', 'a'))).toMatchObject(failedWith('each of 3 attempts'));
    expect(fleet.ledger.of('a')).toEqual(['enter', 'enter', 'enter']);
  });

  scenario('26: within 15 s of SIGKILL, and with nobody polling, tasks fail or resume', async (fleet) => {
    const [api, worker] = await Promise.all([fleet.app(), fleet.worker()]);
    const plain = await held(fleet, api, 'plain', 'plain');
    const resumable = await held(fleet, api, 'resumable', 'resumable');
    const midStep = await held(fleet, api, 'resumable', 'midStep', 'charge');
    const asking = await waiting(api, 'plain', 'asking');
    const askingResumable = await waiting(api, 'resumable', 'askingResumable');
    await worker.kill();
    const killedAt = Date.now();
    resumable.release();
    await Promise.all([fleet.app(WORKING), api.answer(asking), api.answer(askingResumable)]);

    await fleet.expectEvents('resumable', RESUMED_RUN);
    await fleet.expectEvents('askingResumable', ['enter', 'charge', 'enter', ...WHOLE_RUN.slice(2)]);
    const tasks = await Promise.all([plain.id, asking, resumable.id, midStep.id].map(api.settled));
    expect(tasks).toMatchObject([
      failedWith('stopped responding'),
      failedWith('stopped responding'),
      { status: 'completed', result: { content: [{ text: 'Shipped resumable' }] } },
      { result: { isError: true, content: [{ text: expect.stringContaining('Outcome unknown') }] } },
    ]);
    for (const task of tasks) expect(Date.parse(task.lastUpdatedAt) - killedAt).toBeLessThan(PROMISED_MS);
    expect(fleet.ledger.of('plain')).toEqual(['enter', 'charge', 'between']);
    expect(fleet.ledger.of('midStep')).toEqual(['enter', 'charge', 'enter']);
  });

  scenario('26, 27: a worker that wakes from SIGSTOP can neither write nor run a step', async (fleet) => {
    const { ledger } = fleet;
    const [api, worker] = await Promise.all([fleet.app(), fleet.worker()]);
    const beforeStep = await held(fleet, api, 'plain', 'beforeStep');
    const beforeResult = await held(fleet, api, 'plain', 'beforeResult', 'return');
    const resumable = await held(fleet, api, 'resumable', 'resumable');
    const all = [beforeStep, beforeResult, resumable];
    worker.pause();
    for (const { release } of all) release();
    await fleet.app(WORKING);
    const tasks = await Promise.all(all.map(({ id }) => api.settled(id)));
    expect(tasks.map(({ status }) => status)).toEqual(['failed', 'failed', 'completed']);

    worker.resume();
    await until(() => ledger.of('resumable-exits').length === 2);
    await worker.stop();
    expect(await Promise.all(all.map(({ id }) => api.get(id)))).toEqual(tasks);
    expect(ledger.of('beforeStep')).toEqual(['enter', 'charge', 'between']);
    expect(ledger.of('beforeResult')).not.toContain('commit');
    await fleet.expectEvents('resumable', RESUMED_RUN);
  });

  scenario('26: the first read after the last worker died finds the task failed', async (fleet) => {
    const [api, worker] = await Promise.all([fleet.app(), fleet.worker()]);
    const { id } = await held(fleet, api, 'plain', 'a');
    await worker.kill();
    await setTimeout(PROMISED_MS);
    expect(await api.get(id)).toMatchObject(failedWith('stopped responding'));
  });

  scenario(
    '26: a resumable task survives a crash of every instance and of Redis',
    async (fleet) => {
      const [api, worker] = await Promise.all([fleet.app(), fleet.worker()]);
      const { id, release } = await held(fleet, api, 'resumable', 'a');
      await Promise.all([worker.kill(), api.close()]);
      await fleet.redis.restart();
      release();
      const next = await fleet.app(WORKING);
      await fleet.expectEvents('a', RESUMED_RUN);
      expect(await next.get(id)).toMatchObject({ status: 'completed' });
    },
    PERSISTENT,
  );

  scenario(
    '26: a live worker keeps its tasks through a Redis outage that outlasts their leases',
    async (fleet) => {
      const [api] = await Promise.all([fleet.app(), fleet.worker()]);
      const running = await held(fleet, api, 'plain', 'running');
      const finishing = await held(fleet, api, 'plain', 'finishing', 'return');
      await fleet.redis.kill();
      finishing.release();
      await setTimeout(10_000);
      await fleet.redis.restart();
      expect(await until(() => api.get(running.id))).toMatchObject({ status: 'working' });
      running.release();
      await api.start('plain', 'later');
      for (const order of ['running', 'finishing', 'later']) await fleet.expectEvents(order, WHOLE_RUN);
    },
    PERSISTENT,
  );

  scenario(
    '26: SIGTERM finishes what it can, hands over between steps, and leaves no handle',
    async (fleet) => {
      const [api, worker] = await Promise.all([fleet.app(), fleet.worker()]);
      const quick = await held(fleet, api, 'plain', 'quick');
      const midStep = await held(fleet, api, 'resumable', 'midStep', 'charge');
      const asking = await waiting(api, 'plain', 'asking');
      const askingResumable = await waiting(api, 'resumable', 'askingResumable');
      const stopping = worker.stop();
      // Its blocking connection goes when the drain begins.
      await until(async () => !String(await fleet.redis.client.client('LIST')).includes('name=mcp:queue'));
      await fleet.app(WORKING);
      midStep.release();
      await fleet.expectEvents('midStep', RESUMED_RUN);
      quick.release();
      await stopping;

      expect(fleet.ledger.of('quick')).toEqual(WHOLE_RUN);
      expect(await api.get(asking)).toMatchObject(failedWith('shut down'));
      await api.answer(askingResumable);
      await fleet.expectEvents('askingResumable', ['enter', 'charge', 'enter', ...WHOLE_RUN.slice(2)]);
      expect(worker.output()).not.toContain('ERROR');
    },
  );

  scenario('26: a live worker whose clock is behind is not taken for dead', async (fleet) => {
    const [api] = await Promise.all([fleet.app(), fleet.worker({}, -8000)]);
    const { id, release } = await held(fleet, api, 'plain', 'a');
    const settled = api.settled(id);
    await setTimeout(5000);
    release();
    expect(await settled).toMatchObject({ status: 'completed' });
  });

  scenario('26: what outlasts the drain fails, or resumes if it may', async (fleet) => {
    const [api, worker] = await Promise.all([fleet.app(), fleet.worker({ limits: { shutdownMs: 100 } })]);
    const plain = await held(fleet, api, 'plain', 'plain');
    const resumable = await held(fleet, api, 'resumable', 'resumable');
    const stopping = worker.stop();
    expect(await api.settled(plain.id)).toMatchObject(failedWith('shut down'));
    await until(() => fleet.ledger.of('resumable-signal').length);
    for (const { release } of [plain, resumable]) release();
    await Promise.all([stopping, fleet.app(WORKING)]);
    await fleet.expectEvents('resumable', RESUMED_RUN);
    expect(fleet.ledger.of('plain')).not.toContain('ship');
  });

  scenario(
    '26: instances boot while Redis is down, work once it is up, and exit while it is down',
    async (fleet) => {
      await fleet.redis.kill();
      const lazy = { redis: { url: fleet.redis.url, lazyConnect: true } };
      const [api, worker, neverConnected] = await Promise.all([
        fleet.app(),
        fleet.worker(lazy),
        fleet.worker(),
      ]);
      await neverConnected.stop();
      await fleet.redis.restart();
      await until(async () => (await api.wire.call('plain', { order: 'a', ask: false })).result);
      await fleet.expectEvents('a', WHOLE_RUN);
      await waiting(api, 'resumable', 'b');
      await fleet.redis.kill();
      await worker.stop();
      expect(fleet.ledger.of('b-signal')).toEqual(['abort']);
      expect(worker.output() + neverConnected.output()).not.toMatch(/unhandled|Node\.js v/i);
    },
  );
});
