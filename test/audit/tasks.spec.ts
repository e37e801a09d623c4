import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import { startApp } from '../support/app.js';
import { startInstance } from '../support/instance.js';
import { describeRedis, startRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { onBothBackEnds, TaskClient, YES } from '../tasks/harness.js';
import { Batches, Recorder, SIGNED_IN, SignIn } from './bank.js';
import { instance } from './instance.js';

const running = ({ statusMessage }) => statusMessage === 'running';

onBothBackEnds('audit events of tasks', (start) => {
  const audit = new Recorder({ results: true });
  let client: TaskClient;
  beforeAll(async () => {
    const configure = (app) => app.useGlobalGuards(new SignIn());
    client = new TaskClient(await start({ providers: [Batches, audit.provider], configure }), SIGNED_IN);
  });

  it('ties the question, the answer and the end to the creation', async () => {
    const taskId = await client.start('settle');
    await client.asking(taskId, 'sure');
    await client.update(taskId, { sure: YES });
    await client.ended(taskId);
    const events = await audit.ofTask(taskId, 4);
    const same = { principal: 'alice', tenant: 'acme', chainId: events[0].chainId };
    expect(same.chainId).toEqual(expect.any(String));
    expect(events.filter(({ type }) => type === 'request')).toMatchObject([
      { ...same, name: 'settle', outcome: 'task_created', ran: false },
      { ...same, method: 'tasks/update', outcome: 'ok', answers: { sure: 'accepted' } },
    ]);
    expect(events.filter(({ type }) => type === 'task')).toMatchObject([
      { ...same, name: 'settle', outcome: 'input_required', asked: ['sure'] },
      { ...same, name: 'settle', outcome: 'ok', result: { structuredContent: { settled: true } } },
    ]);
  });

  it("tells a poll of another caller's task from one of no task", async () => {
    const own = new Recorder();
    const app = await start({ providers: [Batches, own.provider] });
    const taskId = await new TaskClient(app, SIGNED_IN).start('broken');
    const stranger = new TaskClient(app);
    const errors = [(await stranger.get(taskId)).error, (await stranger.get('unknown')).error];
    expect(errors[0]).toEqual(errors[1]);
    const polls = own.events.filter(({ method }) => method === 'tasks/get');
    expect(polls.map(({ outcome }) => outcome)).toEqual(['denied', 'invalid']);
  });

  it('reports a failure', async () => {
    const events = await audit.ofTask(await client.start('broken'), 2);
    expect(events.filter(({ type }) => type === 'task')).toMatchObject([{ outcome: 'failed' }]);
  });

  it('reports the end once, however often a task is cancelled', async () => {
    const taskId = await client.start('endless');
    await client.when(taskId, running);
    await Promise.all([client.cancel(taskId), client.cancel(taskId)]);
    const events = await audit.ofTask(taskId, 4);
    expect(events.filter(({ type }) => type === 'task')).toMatchObject([{ outcome: 'cancelled' }]);
  });
});

it('records a task that a shutdown fails, before the app is closed', async () => {
  const events: object[] = [];
  const audit = new Recorder();
  audit.record = async (event) => void events.push(await setTimeout(20, event));
  const app = await startApp({
    mcp: { limits: { shutdownMs: 50 } },
    imports: [McpTasksModule.forRoot()],
    providers: [Batches, audit.provider],
  });
  const client = new TaskClient(app);
  const taskId = await client.start('endless');
  await client.when(taskId, running);
  await app.close();
  expect(events.at(-1)).toMatchObject({
    type: 'task',
    taskId,
    outcome: 'failed',
    error: { cause: 'shutdown' },
  });
});

describeRedis('a task whose worker is killed', () => {
  it('is reported by one of the instances that notice, with who started it', async () => {
    const redis = await startRedis();
    const audit = new Recorder();
    const api = () => startApp(instance(redis.url, false, { providers: [audit.provider] }));
    const [worker, ...apps] = await Promise.all([
      startInstance(join(__dirname, 'worker.main.ts'), { REDIS_URL: redis.url }),
      api(),
      api(),
    ]);
    try {
      const clients = apps.map((app) => new TaskClient(app, SIGNED_IN));
      const taskId = await clients[0].start('endless');
      await until(async () => running((await clients[0].get(taskId)).result));
      await worker.kill();
      await until(async () => {
        const polls = await Promise.all(clients.map((client) => client.get(taskId)));
        return polls.every(({ result }) => result.status === 'failed') || setTimeout(200);
      });
      const [created, ...later] = await audit.ofTask(taskId, 2);
      expect(later).toMatchObject([
        { outcome: 'failed', error: { cause: 'worker_lost' }, principal: 'alice', chainId: created.chainId },
      ]);
    } finally {
      await Promise.all([worker.kill(), ...apps.map((app) => app.close())]);
      await redis.stop();
    }
  });
});
