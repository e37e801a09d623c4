import { setTimeout } from 'node:timers/promises';
import { Cluster, Redis } from 'ioredis';
import { TaskQueue } from '../../lib/tasks/queue/task.queue.js';
import { describeRedis, freePort } from '../support/redis.js';
import { until } from '../support/until.js';
import { startTaskFleet, type TaskApp, type TaskFleet, tokenOf, WHOLE_RUN, YES } from './task-fleet.js';

describeRedis('tasks on two API-only instances and a worker-only process', () => {
  let fleet: TaskFleet;
  let a: TaskApp;
  let b: TaskApp;

  beforeAll(async () => {
    fleet = await startTaskFleet();
    const capped = { tasks: { worker: false, maxLiveTasks: 2 } };
    [a, b] = await Promise.all([fleet.app(), fleet.app(capped), fleet.worker({ tasks: { concurrency: 1 } })]);
  });
  afterAll(() => fleet.stop());

  it('23: is readable on another instance as soon as its id is known', async () => {
    const taskId = await a.start('plain', 'read');
    expect(await b.get(taskId)).toMatchObject({ taskId });
    expect(await b.settled(taskId)).toMatchObject({ result: { content: [{ text: 'Shipped read' }] } });
    await fleet.expectEvents('read', WHOLE_RUN);
  });

  it('23: makes one task of a repeated last round, with its answers and steps', async () => {
    const params = { name: 'deferred', arguments: { order: 'repeat' } };
    const { requestState } = (await a.wire.send('tools/call', params)).result;
    const last = { ...params, requestState, inputResponses: { first: YES } };
    const replies = await Promise.all([a, b, a].map(({ wire }) => wire.send('tools/call', last)));
    const ids = replies.map(({ result }) => result.taskId);
    expect(new Set(ids).size).toBe(1);
    expect(await b.settled(ids[0])).toMatchObject({ result: { content: [{ text: 'Sure: true' }] } });
    expect(fleet.ledger.of('repeat')).toEqual(['reserve', 'task']);
  });

  it('24: does not exist for another principal', async () => {
    const taskId = await a.start('plain', 'private', true);
    await a.settled(taskId);
    const bob = b.as('bob');
    const { error } = await bob.wire.send('tasks/get', { taskId: 'unknown' });
    expect(error.code).toBe(-32602);
    expect((await bob.wire.send('tasks/get', { taskId })).error).toEqual(error);
    expect((await bob.answer(taskId)).error).toEqual(error);
    expect((await bob.cancel(taskId)).error).toEqual(error);
    expect(await a.get(taskId)).toMatchObject({ status: 'input_required' });
    await a.cancel(taskId);
  });

  it('24, 28: sends Redis nothing readable, and gives each key of a task an expiry', async () => {
    const { client } = fleet.redis;
    const monitor = await client.monitor();
    let traffic = '';
    monitor.on('monitor', (_time, args) => (traffic += args.join(' ')));
    const taskId = await a.start('plain', 'secret-order', true);
    await a.settled(taskId);
    const keys = (await client.keys('*')).filter((key) => !key.startsWith('mcp:queue:'));
    expect(keys.map((key) => key.split(':')[1])).toEqual(expect.arrayContaining(['task', 'live']));
    expect(await Promise.all(keys.map((key) => client.pttl(key)))).not.toContain(-1);
    await a.answer(taskId);
    await a.settled(taskId);
    await client.echo('the-end');
    await until(() => traffic.includes('the-end')).finally(() => monitor.disconnect());

    expect(traffic).toContain('mcp:task:');
    for (const text of [taskId, tokenOf('alice'), 'alice', 'secret-order', 'Really?', 'Shipped'])
      expect(traffic).not.toContain(text);
  });

  it('25: takes answers on any instance, runs others meanwhile, and resumes without a re-run', async () => {
    const taskId = await a.start('plain', 'ask', true);
    expect(Object.keys((await b.settled(taskId)).inputRequests)).toEqual(['first', 'second']);
    expect(await a.settled(await a.start('plain', 'meanwhile'))).toMatchObject({ status: 'completed' });
    await b.answer(taskId, ['first']);
    expect(Object.keys((await a.get(taskId)).inputRequests)).toEqual(['second']);
    await a.answer(taskId, ['second']);
    await fleet.expectEvents('ask', WHOLE_RUN);
  });

  it('27: carries a cancel to the worker, which starts no further step', async () => {
    const hold = fleet.ledger.hold('cancel', 'between');
    const taskId = await a.start('plain', 'cancel');
    await hold.reached();
    await b.cancel(taskId);
    await fleet.expectEvents('cancel-signal', ['abort']);
    hold.release();
    await fleet.expectEvents('cancel-exits', ['exit']);
    expect(fleet.ledger.of('cancel')).toEqual(['enter', 'charge', 'between']);
    expect(await a.get(taskId)).toMatchObject({ status: 'cancelled' });
  });

  it('27: commits exactly the tasks that a racing cancel did not stop', async () => {
    const seen = [];
    for (let index = 0; index < 20; index++) {
      const order = `race${index}`;
      const hold = fleet.ledger.hold(order, 'return');
      const taskId = await a.start('plain', order);
      await hold.reached();
      // The first and the last are settled in advance, so that both endings occur.
      if (index === 0) await b.cancel(taskId);
      hold.release();
      await (index === 19 ? a.settled(taskId) : setTimeout(index / 2));
      await b.cancel(taskId);
      seen.push({ order, taskId, task: await a.get(taskId) });
    }
    await fleet.expectEvents('race19', WHOLE_RUN);
    expect(new Set(seen.map(({ task }) => task.status))).toEqual(new Set(['cancelled', 'completed']));
    for (const { order, taskId, task } of seen) {
      expect(await b.get(taskId)).toEqual(task);
      expect(fleet.ledger.of(order)).toEqual(
        task.status === 'completed' ? WHOLE_RUN : WHOLE_RUN.slice(0, -1),
      );
    }
  });

  it('28: aborts a task that expires, and keeps finished ones readable past their time', async () => {
    const done = await a.start('brief', 'done');
    const late = await a.start('brief', 'late', true);
    await fleet.expectEvents('late-signal', ['abort']);
    expect((await b.get(late)).error.message).toContain('expired');
    expect(await b.get(done)).toMatchObject({ status: 'completed' });
  });

  it("28: caps a principal's live tasks across instances", async () => {
    const first = await a.as('carol').start('plain', 'cap1', true);
    await a.as('carol').start('plain', 'cap2', true);
    await expect(b.as('carol').start('plain', 'cap3')).rejects.toThrow('2 unfinished tasks');
    await b.as('dave').start('plain', 'cap4');
    await a.as('carol').cancel(first);
    await b.as('carol').start('plain', 'cap3');
    await fleet.expectEvents('cap3', WHOLE_RUN);
  });

  it('26: runs a job again after one of the same id has completed', async () => {
    const queue = a.nest.get(TaskQueue);
    let runs = 0;
    await queue.work('other', 1, async () => void runs++);
    for (const count of [1, 2]) {
      await queue.add({ server: 'other', key: 'same', turn: 0 });
      await until(async () => runs === count && (await fleet.redis.client.keys('*:same-0')).length === 0);
    }
    expect(runs).toBe(2);
  });
});

describeRedis("23: tasks on the app's own client", () => {
  async function runsUnderPrefix(fleet: TaskFleet, client: Redis | Cluster) {
    try {
      const app = await fleet.app({ redis: { client }, tasks: {} });
      const taskId = await app.start('plain', 'a', true);
      await app.settled(taskId);
      await app.answer(taskId);
      await fleet.expectEvents('a', WHOLE_RUN);
      await app.close();
      expect(await client.ping()).toBe('PONG');
      expect((await fleet.redis.client.keys('*')).filter((key) => !key.startsWith('shop:mcp:'))).toEqual([]);
    } finally {
      client.disconnect();
      await fleet.stop();
    }
  }

  it('stay under its prefix, and leave it open', async () => {
    const fleet = await startTaskFleet();
    await runsUnderPrefix(fleet, new Redis(fleet.redis.url, { keyPrefix: 'shop:' }));
  });

  // One node is enough for Redis to refuse any command that crosses slots.
  it('run on Redis Cluster', async () => {
    const fleet = await startTaskFleet([
      ...['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`],
      ...['--cluster-announce-ip', '127.0.0.1'],
    ]);
    const { client, port } = fleet.redis;
    await client.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16383);
    await until(async () => (await client.cluster('INFO')).includes('cluster_state:ok'));
    await runsUnderPrefix(fleet, new Cluster([{ host: '127.0.0.1', port }], { keyPrefix: 'shop:' }));
  });
});
