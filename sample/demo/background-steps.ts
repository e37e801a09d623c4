import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import type { OrderDto } from '../orders/orders.dto.js';
import { orderBeans, type Step } from './steps.js';
import type { Visitor } from './visitor.js';

interface Task {
  taskId: string;
  status: string;
  statusMessage?: string;
  pollIntervalMs: number;
  result?: { content: unknown };
}

const EXPORT = { name: 'orders_export', arguments: {} };
const PATIENCE_MS = 30_000;

const csvOf = ({ id }: OrderDto): string => `id,status,totalCents,refundedCents\n${id},placed,4800,0`;

const getTask = (visitor: Visitor, { taskId }: Task): Promise<Task> =>
  visitor.sendWithTasks('tasks/get', taskId, { taskId });

/** Polls until the task stops working, and prints its progress. */
async function follow(visitor: Visitor, task: Task): Promise<Task> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  while (task.status === 'working') {
    const shown = task.statusMessage;
    await setTimeout(task.pollIntervalMs, undefined, { signal });
    task = await getTask(visitor, task);
    if (task.statusMessage && task.statusMessage !== shown) console.log(`  ${task.statusMessage}`);
  }
  return task;
}

export const backgroundSteps: Record<string, Step> = {
  'An export runs as a task that only its owner can see': async ({ customer, otherCustomer }) => {
    const csv = csvOf(await orderBeans(customer));
    const task = await customer.sendWithTasks<Task>('tools/call', EXPORT.name, EXPORT);
    assert.equal(task.status, 'working');
    const { status, result } = await follow(customer, task);
    assert.equal(status, 'completed');
    assert.deepEqual(result?.content, [{ type: 'text', text: csv }]);
    await assert.rejects(getTask(otherCustomer, task), /no task|not found|unknown/i);
    return csv;
  },

  'A client without Tasks waits for the same export, and is sent its progress': async ({ customer }) => {
    const csv = csvOf(await orderBeans(customer));
    const progress: unknown[] = [];
    const { content } = await customer.mcp.callTool(EXPORT, {
      onprogress: ({ message }) => progress.push(message),
    });
    assert.deepEqual(content, [{ type: 'text', text: csv }]);
    assert.deepEqual(progress, ['Orders exported: 1']);
    return progress;
  },

  'A customer who subscribes to an order hears when it ships': async ({
    customer,
    otherCustomer,
    support,
  }) => {
    const { id } = await orderBeans(customer);
    const uri = `orders://${id}`;
    const filter = { resourceSubscriptions: [uri] };
    const updated = new Promise<string>((resolve) =>
      customer.mcp.setNotificationHandler('notifications/resources/updated', ({ params }) =>
        resolve(params.uri),
      ),
    );
    assert.deepEqual((await customer.mcp.listen(filter)).honoredFilter, filter);
    assert.deepEqual((await otherCustomer.mcp.listen(filter)).honoredFilter, { resourceSubscriptions: [] });

    await support.call('orders_ship', { id });
    assert.equal(await Promise.race([updated, setTimeout(PATIENCE_MS, 'no news', { ref: false })]), uri);
    assert.equal(((await customer.read(uri)) as OrderDto).status, 'shipped');
    return `${uri} was updated. Another customer could not subscribe to it.`;
  },
};
