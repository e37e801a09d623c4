import { Injectable } from '@nestjs/common';
import { ElicitContext, RequestStateStore, Tool } from 'nest-mcp-kit';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { startApp, type TestApp } from '../support/app.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { TaskClient, YES } from '../tasks/harness.js';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];

describeRedis('tasks while the secret rotates', () => {
  let redis: TestRedis;
  let apps: TestApp[];
  let charges: number;

  @Injectable()
  class Payouts {
    @Task()
    @Tool({ name: 'pay', description: 'Pays.', confirm: 'Pay?' })
    pay(ctx: ElicitContext) {
      return ctx.once('charge', () => `Charge ${++charges}`);
    }
  }

  const start = (secret: string[]) =>
    startApp({
      mcp: { secret, limits: { leaseMs: 1000 } },
      imports: [McpRedisModule.forRoot({ url: redis.url }), McpTasksModule.forRoot()],
      providers: [Payouts],
    });

  async function lastRound({ wire }: TaskClient) {
    const { requestState } = (await wire.call('pay')).result;
    return { name: 'pay', requestState, inputResponses: { confirm: YES } };
  }

  beforeAll(async () => {
    redis = await startRedis();
    apps = [await start([OLD, NEW]), await start([NEW, OLD])];
  });
  beforeEach(() => void (charges = 0));
  afterAll(async () => {
    await Promise.all(apps.map((app) => app.close()));
    await redis.stop();
  });

  it('4, 23: makes no second task when an unrecorded round is repeated under the other secret', async () => {
    const [a, b] = apps.map((app) => new TaskClient(app));
    const round = await lastRound(a);
    const outage = jest
      .spyOn(apps[0].app.get(RequestStateStore), 'write')
      .mockRejectedValue(new Error('Down'));
    expect((await a.wire.send('tools/call', round)).status).toBe(503);
    outage.mockRestore();
    await until(() => charges === 1);

    const { taskId } = (await b.wire.send('tools/call', round)).result;
    expect((await a.ended(taskId)).result.content[0].text).toBe('Charge 1');
    expect(charges).toBe(1);
  });

  it('24: finds no task by the part of its id that the chain gives', async () => {
    const client = new TaskClient(apps[0]);
    const { taskId } = (await client.wire.send('tools/call', await lastRound(client))).result;
    await client.ended(taskId);
    const derived = taskId.slice(0, 'v1.'.length + 43);
    for (const guess of [derived, derived.padEnd(taskId.length, 'A'), `${taskId}x`])
      expect((await client.get(guess)).error.message).toMatch(/^Task not found/);
  });
});
