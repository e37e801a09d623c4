import { once } from 'node:events';
import { Injectable, NotFoundException } from '@nestjs/common';
import { Arg, ElicitContext, McpContext, McpError, Tool } from 'nest-mcp-kit';
import { Task, TaskContext } from 'nest-mcp-kit/tasks';

const AGE = {
  type: 'object',
  properties: { age: { type: 'integer', minimum: 0 } },
  required: ['age'],
} as const;

@Injectable()
export class Jobs {
  events: string[] = [];
  paid = false;
  readonly held = new Map<string, () => void>();

  constructor(private readonly injected: TaskContext) {}

  @Task({ ttlMs: 60_000, pollIntervalMs: 250 })
  @Tool({ name: 'double' })
  double(@Arg('n') n: number) {
    return { n: 2 * n };
  }

  @Task({ required: true })
  @Tool({ name: 'hold' })
  async hold(@Arg('id') id: string, ctx: ElicitContext) {
    ctx.onCommit(() => this.events.push(`commit ${id}`));
    ctx.signal.addEventListener('abort', () => this.events.push(`abort ${id}`));
    ctx.progress(1, 3);
    ctx.progress(2, 3, 'Nearly there');
    ctx.log('error', 'Not for the stream');
    await new Promise<void>((resolve) => this.held.set(id, resolve));
    return id;
  }

  @Task({ ttlMs: 1000 })
  @Tool({ name: 'endless' })
  async endless({ signal }: McpContext) {
    await once(signal, 'abort');
    this.events.push('aborted');
  }

  @Task({ ttlMs: 1000 })
  @Tool({ name: 'brief' })
  brief() {
    return 'done';
  }

  @Task()
  @Tool({ name: 'fail' })
  fail(@Arg('how') how: string, ctx: ElicitContext) {
    ctx.onCommit(() => this.events.push('commit'));
    if (how === 'protocol') throw new McpError(-32602, 'No such ledger.', { ledger: 7 });
    throw how === 'client' ? new NotFoundException('No such order.') : new Error('hunter2');
  }

  @Task()
  @Tool({ name: 'wipe', confirm: 'Wipe it?' })
  wipe() {
    this.events.push('wipe');
  }

  @Task()
  @Tool({ name: 'pay', idempotencyKey: 'key' })
  pay(@Arg('key') key: string) {
    this.events.push(`pay ${key}`);
  }

  @Task()
  @Tool({ name: 'order' })
  async order(ctx: ElicitContext) {
    this.events.push('run');
    const at = await ctx.memo('at', () => new Date(5));
    await ctx.once('reserve', () => this.events.push('reserve'));
    ctx.onCommit(() => this.events.push('commit'));
    const [age, sure] = await Promise.all([
      ctx.elicit('age', { message: 'Age?', schema: AGE }),
      ctx.confirm('sure', 'Sure?'),
    ]);
    return { at: at.getTime(), age: age.content, sure };
  }

  @Task()
  @Tool({ name: 'checkout' })
  async checkout(ctx: ElicitContext) {
    const question = { message: 'Pay', url: 'https://pay.example/1', completed: () => this.paid };
    return (await ctx.elicit('pay', question)).action;
  }

  @Task({ deferred: true })
  @Tool({ name: 'as_parameter' })
  async deferred(ctx: TaskContext) {
    const ticket = await ctx.memo('ticket', () => this.events.push('memo'));
    const sure = await ctx.confirm('sure', 'Sure?');
    await ctx.once('charge', () => this.events.push('charge'));
    ctx.onCommit(() => this.events.push('commit'));
    await ctx.start();
    this.events.push('work');
    return { ticket, sure, taskId: ctx.taskId };
  }

  @Task({ deferred: true })
  @Tool({ name: 'as_injected' })
  viaInjection() {
    return this.deferred(this.injected);
  }

  @Task({ deferred: true })
  @Tool({ name: 'start_in_step' })
  startInStep(ctx: TaskContext) {
    return ctx.once('step', () => ctx.start());
  }

  @Task({ deferred: true })
  @Tool({ name: 'report', annotations: { readOnlyHint: true } })
  async report(ctx: TaskContext) {
    await ctx.confirm('sure', 'Sure?');
    await ctx.start();
    this.events.push('report');
  }
}
