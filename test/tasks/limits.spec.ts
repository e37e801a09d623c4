import { Injectable } from '@nestjs/common';
import { Prompt, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { bootError } from '../support/app.js';
import { until } from '../support/until.js';
import { onBothBackEnds, TaskClient, YES } from './harness.js';
import { Jobs } from './jobs.js';

onBothBackEnds('the limits of tasks', (start) => {
  let jobs: Jobs, as: (key: string) => TaskClient;
  beforeAll(async () => {
    const app = await start({ providers: [Jobs] }, { concurrency: 1, maxLiveTasks: 2, retainMs: 1000 });
    jobs = app.app.get(Jobs);
    as = (key) => new TaskClient(app, { 'x-api-key': key });
  });

  it('runs `concurrency` tasks at a time, and never one that was cancelled in the queue', async () => {
    await as('a').start('hold', { id: 'first' });
    await until(() => jobs.held.has('first'));
    const cancelled = await as('b').start('hold', { id: 'cancelled' });
    const queued = await as('b').start('double', { n: 1 });
    await as('b').cancel(cancelled);
    expect((await as('b').get(queued)).result.status).toBe('working');
    jobs.held.get('first')!();
    expect((await as('b').ended(queued)).status).toBe('completed');
    expect([...jobs.held.keys()]).toEqual(['first']);
  });

  it('gives waiting tasks no slot, and caps them for each caller', async () => {
    const client = as('c');
    const waiting = [await client.start('order'), await client.start('order')];
    for (const taskId of waiting) await client.asking(taskId, 'age');
    expect(await client.wire.call('brief')).toMatchObject({
      status: 429,
      error: { message: expect.stringContaining('2 unfinished') },
    });
    expect((await client.wire.call('brief', {}, { headers: { 'x-org': 'new' } })).status).toBe(429);
    expect(await as('d').resultOf('brief')).toMatchObject({ content: [{ text: 'done' }] });
    await client.cancel(waiting[0]);
    expect(await client.resultOf('brief')).toMatchObject({ content: [{ text: 'done' }] });
  });

  it('does not count a finished task whose last round is repeated', async () => {
    const client = as('e');
    const { requestState } = (await client.wire.call('report')).result;
    const round = () =>
      client.wire.send('tools/call', { name: 'report', requestState, inputResponses: { sure: YES } });
    const { taskId } = (await round()).result;
    await client.ended(taskId);
    expect((await round()).result.taskId).toBe(taskId);
    await client.start('order');
    await client.start('order');
    expect(jobs.events.filter((event) => event === 'report')).toHaveLength(1);
  });

  it('aborts the work at expiry, keeps the outcome for a while, then forgets it', async () => {
    const client = as('f');
    const taskId = await client.start('endless');
    await until(() => jobs.events.includes('aborted'));
    const task = await client.ended(taskId);
    expect(task).toMatchObject({ status: 'failed', error: { message: expect.stringContaining('expired') } });
    expect(task.ttlMs).toBeGreaterThan(1900);
    expect((await until(async () => (await client.get(taskId)).error)).code).toBe(-32602);
  });
});

describe('the boot', () => {
  const declare = (...decorators: MethodDecorator[]) => {
    @Injectable()
    class Slow {
      run() {}
    }
    Reflect.decorate(
      decorators,
      Slow.prototype,
      'run',
      Object.getOwnPropertyDescriptor(Slow.prototype, 'run'),
    );
    Reflect.defineMetadata('design:paramtypes', [], Slow.prototype, 'run');
    return [Slow];
  };

  it('stops at @Task without the module', async () => {
    expect(await bootError({ providers: declare(Task(), Tool()) })).toContain(
      'Slow.run: @Task has no effect. Import McpTasksModule',
    );
  });

  it.each([
    ['Add @Tool', [Task()]],
    ['only a tool can be a task', [Task(), Prompt()]],
    ["@Task's ttlMs is not valid", [Task({ ttlMs: 2 ** 31 }), Tool()]],
    ["@Task's pollIntervalMs is not valid", [Task({ pollIntervalMs: 0.5 }), Tool()]],
  ])('stops with "%s"', async (message, decorators) => {
    expect(
      await bootError({ imports: [McpTasksModule.forRoot()], providers: declare(...decorators) }),
    ).toContain(message);
  });

  it.each([
    { concurrency: 0 },
    { maxLiveTasks: NaN },
    { retainMs: '5' },
    { worker: 'false' },
    { worker: false },
    { context: {} },
  ])('stops at the option %j', async (options: any) => {
    expect(await bootError({ imports: [McpTasksModule.forRoot(options)] })).toContain(
      `McpTasksModule: "${Object.keys(options)[0]}" is`,
    );
  });
});
