import { Injectable } from '@nestjs/common';
import { Arg, ElicitContext, Tool } from 'nest-mcp-kit';
import { McpTasksModule, MemoryTaskStore, Task, TaskStore } from 'nest-mcp-kit/tasks';
import { startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { TaskClient, YES } from '../tasks/harness.js';

const REPORT = 'x'.repeat(100_000);

@Injectable()
class Reports {
  readonly running: (() => void)[] = [];

  @Task()
  @Tool({ name: 'report' })
  async report(@Arg('title') _title: string) {
    await new Promise<void>((resolve) => this.running.push(resolve));
    return REPORT;
  }

  @Task()
  @Tool({ name: 'ask' })
  ask(ctx: ElicitContext) {
    return ctx.confirm('sure', 'Sure?');
  }
}

describe('a memory store of 100 KB', () => {
  let app: TestApp;
  let client: TaskClient;
  let running: Reports['running'];
  beforeEach(async () => {
    app = await startApp({
      mcp: { limits: { shutdownMs: 10 } },
      imports: [McpTasksModule.forRoot({ concurrency: 3 })],
      providers: [Reports, { provide: TaskStore, useValue: new MemoryTaskStore(100_000) }],
    });
    client = new TaskClient(app);
    ({ running } = app.app.get(Reports));
  });
  afterEach(() => app.close());

  it('keeps the result of every task that ran, and then lets no other start or resume', async () => {
    const asking = await client.start('ask');
    await client.asking(asking, 'sure');
    const ids: string[] = [];
    for (const title of 'abcd') ids.push(await client.start('report', { title }));
    await until(() => running.length === 3);
    for (const finish of running.splice(0)) finish();
    for (const id of ids.slice(0, 3)) expect((await client.ended(id)).result.content[0].text).toBe(REPORT);

    expect((await client.wire.call('report', { title: 'e' })).status).toBe(503);
    expect((await client.update(asking, { sure: YES })).status).toBe(503);
    expect((await client.get(asking)).result.status).toBe('input_required');
    await client.cancel(ids[3]);
    expect((await client.get(ids[3])).result.status).toBe('cancelled');
    expect(running).toEqual([]);
  });

  it('refuses a task whose arguments alone would leave it no room to run', async () => {
    expect((await client.wire.call('report', { title: REPORT })).status).toBe(503);
    expect(app.logs.join()).toContain('task store is full');
  });
});

it('has room again once results have expired', async () => {
  const store = new MemoryTaskStore(1000);
  await store.create('a', { state: '' }, 60_000);
  await store.update('a', 0, { state: REPORT }, 200);
  expect(store.overfull).toBe(true);
  await until(() => !store.overfull);
});
