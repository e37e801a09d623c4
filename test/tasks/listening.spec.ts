import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { McpContext, Tool } from 'nest-mcp-kit';
import { Task, TaskStore } from 'nest-mcp-kit/tasks';
import type { TestApp } from '../support/app.js';
import { messagesOf } from '../support/wire.js';
import { onBothBackEnds, TaskClient } from './harness.js';

@Injectable()
class Jobs {
  @Task()
  @Tool({ name: 'endless' })
  async endless(ctx: McpContext) {
    ctx.progress(1, 2, 'Started');
    await once(ctx.signal, 'abort');
  }

  @Task({ ttlMs: 200 })
  @Tool({ name: 'urgent' })
  urgent() {}
}

onBothBackEnds('a client that listens to a task and never polls', (start) => {
  let app: TestApp, client: TaskClient;

  async function lastStateOf(taskId: string) {
    const stream = await client.wire.open('subscriptions/listen', { notifications: { taskIds: [taskId] } });
    for await (const { params, error } of messagesOf(stream)) {
      if (error) throw new Error(error.message);
      if (params.status && params.status !== 'working') return params;
    }
  }

  beforeAll(async () => {
    app = await start({ providers: [Jobs] }, { concurrency: 1 });
    client = new TaskClient(app);
    // With the only slot taken, no worker looks at a later task.
    await client.when(await client.start('endless'), (task) => task.statusMessage);
  });

  it('hears that it expired in the queue', async () => {
    expect(await lastStateOf(await client.start('urgent'))).toMatchObject({
      status: 'failed',
      statusMessage: expect.stringContaining('expired'),
    });
  });

  it('hears of its end although a read of the store failed', async () => {
    const taskId = await client.start('endless');
    await client.cancel(taskId);
    const store = app.app.get(TaskStore);
    const read = store.read.bind(store);
    // The first read checks the owner.
    jest.spyOn(store, 'read').mockImplementationOnce(read).mockRejectedValueOnce(new Error('Down'));
    expect(await lastStateOf(taskId)).toMatchObject({ status: 'cancelled' });
  });
});
