import type { TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { messagesOf } from '../support/wire.js';
import { FOLLOWS, INLINE, onBothBackEnds, TaskClient, TASKS, YES } from './harness.js';
import { Jobs } from './jobs.js';

const MISSING = { code: -32021, data: { requiredCapabilities: { extensions: { [TASKS]: {} } } } };
const age = (value: unknown) => ({ action: 'accept', content: { age: value, extra: 1 } });

onBothBackEnds('a task', (start) => {
  let app: TestApp, client: TaskClient, jobs: Jobs;
  const release = async (id: string) => (await until(() => jobs.held.get(id)))();
  const committed = () => until(() => jobs.events.includes('commit'));
  async function lastRound(name: string, capabilities: object = FOLLOWS) {
    const { result } = await app.wire.call(name, {}, { capabilities });
    expect(result.resultType).toBe('input_required');
    return (answer: object = YES) =>
      app.wire.send(
        'tools/call',
        {
          name,
          arguments: {},
          requestState: result.requestState,
          inputResponses: { [Object.keys(result.inputRequests)[0]]: answer },
        },
        { capabilities },
      );
  }

  beforeAll(async () => {
    app = await start({ providers: [Jobs] });
    client = new TaskClient(app);
    jobs = app.app.get(Jobs);
  });
  beforeEach(() => void (jobs.events = []));

  it('is advertised, and ends with the result that an inline call gives', async () => {
    expect((await app.wire.send('server/discover')).result.capabilities.extensions).toEqual({ [TASKS]: {} });
    const { result } = await client.wire.call('double', { n: 2 });
    expect(result).toMatchObject({
      resultType: 'task',
      status: 'working',
      ttlMs: 60_000,
      pollIntervalMs: 250,
    });
    expect(result.taskId).toMatch(/^v1\.[\w-]{22,}$/);
    expect(new Date(result.createdAt).toISOString()).toBe(result.lastUpdatedAt);
    const { content, structuredContent } = (await app.wire.call('double', { n: 2 })).result;
    expect(structuredContent).toEqual({ n: 4 });
    expect(await client.ended(result.taskId)).toMatchObject({
      resultType: 'complete',
      status: 'completed',
      result: { content, structuredContent },
    });
  });

  it('is refused to a client that does not declare the extension', async () => {
    const taskId = await client.start('double', { n: 1 });
    expect((await app.wire.call('hold', { id: 'x' })).error).toMatchObject(MISSING);
    for (const method of ['tasks/get', 'tasks/update', 'tasks/cancel'])
      expect((await app.wire.send(method, { taskId, inputResponses: {} })).error).toMatchObject(MISSING);
    expect(
      (await app.wire.send('subscriptions/listen', { notifications: { taskIds: [taskId] } })).error,
    ).toMatchObject(MISSING);
  });

  it('answers -32602 for an unknown or invalid id', async () => {
    const replies = [
      client.get('no'),
      client.cancel('no'),
      client.update('no', {}),
      client.wire.send('tasks/get'),
    ];
    for (const { error } of await Promise.all(replies)) expect(error.code).toBe(-32602);
  });

  it('is not made for invalid arguments', async () => {
    const { result, text } = await client.wire.call('double', { n: 'many' });
    expect(result).toMatchObject({ resultType: 'complete', isError: true });
    expect(text).toContain('Invalid arguments');
  });

  it('is made only after `confirm`, and once however often the round is sent', async () => {
    const refuse = await lastRound('wipe');
    expect((await refuse({ action: 'decline' })).result).toMatchObject({
      resultType: 'complete',
      isError: true,
    });
    const agree = await lastRound('wipe');
    const [first, second] = await Promise.all([agree(), agree()]);
    expect(second.result.taskId).toBe(first.result.taskId);
    expect((await client.ended(first.result.taskId)).status).toBe('completed');
    expect(jobs.events).toEqual(['wipe']);
  });

  it('is the same for the same idempotency key, but never replayed to a client that cannot follow it', async () => {
    const taskId = await client.start('pay', { key: 'a' });
    await client.ended(taskId);
    expect(await client.start('pay', { key: 'a' })).toBe(taskId);
    expect((await app.wire.call('pay', { key: 'a' })).error).toMatchObject(MISSING);
    expect(jobs.events).toEqual(['pay a']);
  });

  it('completes on a tool error and fails on a protocol error, with no commit', async () => {
    const end = async (how: string) => client.ended(await client.start('fail', { how }));
    expect(await end('client')).toMatchObject({
      status: 'completed',
      result: { isError: true, content: [{ text: 'No such order.' }] },
    });
    const crashed = await end('bug');
    expect(crashed).toMatchObject({ status: 'completed', result: { isError: true } });
    expect(JSON.stringify(crashed)).not.toContain('hunter2');
    expect(await end('protocol')).toMatchObject({
      status: 'failed',
      statusMessage: 'No such ledger.',
      error: { code: -32602, data: { ledger: 7 } },
    });
    expect(jobs.events).toEqual([]);
  });

  it('shows progress, and tells a listener what `tasks/get` would', async () => {
    const taskId = await client.start('hold', { id: 'watched' });
    await client.when(taskId, (task) => task.statusMessage === 'Nearly there');
    const stream = await client.wire.open('subscriptions/listen', {
      notifications: { taskIds: [taskId, 'no'] },
    });
    const messages = messagesOf(stream);
    const next = async () => (await messages.next()).value;
    expect((await next()).params.notifications).toEqual({ taskIds: [taskId] });
    expect(await next()).toMatchObject({ method: 'notifications/tasks', params: { status: 'working' } });
    await release('watched');
    const { params } = await next();
    const bare = { _meta: undefined, resultType: undefined };
    expect({ ...params, ...bare }).toEqual({ ...(await client.ended(taskId)), ...bare });
    await messages.return(undefined);
  });

  it('stays cancelled, and commits nothing, when its handler goes on', async () => {
    const taskId = await client.start('hold', { id: 'c' });
    await until(() => jobs.held.has('c'));
    expect({ ...(await client.cancel(taskId)).result, _meta: undefined }).toEqual({ resultType: 'complete' });
    await until(() => jobs.events.includes('abort c'));
    await release('c');
    await client.resultOf('brief');
    expect((await client.get(taskId)).result.status).toBe('cancelled');
    expect(jobs.events).toEqual(['abort c']);
  });

  it('stays completed after a late cancel or answer', async () => {
    const taskId = await client.start('double', { n: 1 });
    const task = await client.ended(taskId);
    expect((await client.cancel(taskId)).error).toBeUndefined();
    expect((await client.update(taskId, { sure: YES })).error).toBeUndefined();
    expect((await client.get(taskId)).result).toEqual(task);
  });

  it('takes partial answers, asks a wrong one again under a new key, and runs once', async () => {
    const taskId = await client.start('order');
    expect(Object.keys((await client.asking(taskId, 'age')).inputRequests)).toEqual(['age', 'sure']);
    await client.update(taskId, { sure: YES, junk: YES });
    expect(Object.keys((await client.get(taskId)).result.inputRequests)).toEqual(['age']);
    await client.update(taskId, { age: age(-1), sure: { action: 'decline' } });
    expect((await client.asking(taskId, 'age#2')).inputRequests['age#2'].params.message).toContain(
      'not accepted',
    );
    await client.update(taskId, { age: age(1) });
    await client.update(taskId, { 'age#2': age(30) });
    expect((await client.ended(taskId)).result.structuredContent).toEqual({
      at: 5,
      age: { age: 30 },
      sure: true,
    });
    await committed();
    expect(jobs.events).toEqual(['run', 'reserve', 'commit']);
  });

  it('runs the same code in rounds for a client without tasks', async () => {
    const wire = app.wire.with({ capabilities: INLINE });
    const { requestState } = (await wire.call('order')).result;
    const { result } = await wire.send('tools/call', {
      name: 'order',
      requestState,
      inputResponses: { age: age(30), sure: YES },
    });
    expect(result.structuredContent).toEqual({ at: 5, age: { age: 30 }, sure: true });
    expect(jobs.events).toEqual(['run', 'reserve', 'run', 'commit']);
  });

  it('sends the user to a page until the step is complete', async () => {
    const taskId = await client.start('checkout');
    expect((await client.asking(taskId, 'pay')).inputRequests.pay.params.mode).toBe('url');
    await client.update(taskId, { pay: { action: 'accept' } });
    await client.asking(taskId, 'pay#2');
    jobs.paid = true;
    await client.update(taskId, { 'pay#2': { action: 'accept' } });
    expect((await client.ended(taskId)).result.content[0].text).toBe('accept');
  });

  it('fails with -32021 on a question that the client cannot show', async () => {
    const { result } = await client.wire.call(
      'checkout',
      {},
      { capabilities: { extensions: FOLLOWS.extensions } },
    );
    expect(await client.ended(result.taskId)).toMatchObject({ status: 'failed', error: { code: -32021 } });
  });

  it.each(['as_parameter', 'as_injected'])(
    'carries answers, memos and steps over a hand-off (%s)',
    async (name) => {
      const answer = await lastRound(name);
      const { taskId } = (await answer()).result;
      expect((await client.ended(taskId)).result.structuredContent).toEqual({
        ticket: 1,
        sure: true,
        taskId,
      });
      expect((await answer()).result.taskId).toBe(taskId);
      await committed();
      expect(jobs.events).toEqual(['memo', 'charge', 'work', 'commit']);
    },
  );

  it('passes `start()` inline for a client without tasks', async () => {
    const answer = await lastRound('as_parameter', INLINE);
    expect((await answer()).result.structuredContent).toEqual({ ticket: 1, sure: true });
  });

  it('refuses `start()` inside a step', async () => {
    expect((await client.wire.call('start_in_step')).result).toMatchObject({
      resultType: 'complete',
      isError: true,
    });
    expect(app.logs.join()).toContain('start() was called inside');
  });
});
