import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import {
  Arg,
  ElicitContext,
  McpContext,
  McpNotifier,
  Prompt,
  Resource,
  Tool,
  ToolResult,
} from 'nest-mcp-kit';
import { z } from 'zod';
import type { Ledger } from '../retries/ledger.js';

export function shopProvider(ledger: Ledger) {
  @Injectable()
  class Shop {
    constructor(private readonly notifier: McpNotifier) {}

    @Tool({ name: 'checkout', description: 'Asks twice.' })
    async checkout(@Arg('order') order: string, ctx: ElicitContext) {
      const quote = await ctx.memo('quote', () => randomUUID());
      await ctx.once('reserve', () => ledger.write(order, 'reserve'));
      ctx.onCommit(() => ledger.write(order, 'email'));
      if (!(await ctx.confirm('ship', `Ship ${quote}?`))) return 'Declined.';
      if (!(await ctx.confirm('pay', `Pay ${quote}?`))) return 'Declined.';
      await ctx.once('charge', () => ledger.write(order, 'charge'));
      return `Paid ${quote}.`;
    }

    @Tool({ name: 'refund', description: 'Asks once.', confirm: 'Sure?' })
    async refund(@Arg('order') order: string) {
      await ledger.write(order, 'refund');
      return 'Refunded.';
    }

    @Tool({ name: 'survey', description: 'Asks in every way.' })
    async survey(ctx: ElicitContext) {
      const form = await ctx.elicit('form', { message: 'Name?', schema: z.object({ name: z.string() }) });
      const page = await ctx.elicit('page', { message: 'Sign.', url: 'https://example.com/sign' });
      const [sample, roots] = await Promise.all([
        ctx.sample('sample', { messages: [], maxTokens: 5 }),
        ctx.listRoots('roots'),
      ]);
      return [form.content?.name, page.action, sample.model, roots[0]?.uri].join();
    }

    @Tool({ name: 'nag', description: 'Asks twelve times.' })
    async nag(ctx: ElicitContext) {
      for (let round = 0; round < 12; round++) await ctx.confirm(`q${round}`, 'Sure?');
      return 'Done.';
    }

    @Tool({ name: 'wait', description: 'Runs until it is cancelled.' })
    async wait(@Arg('order') order: string, ctx: McpContext) {
      ctx.log('error', 'waiting');
      await once(ctx.signal, 'abort');
      await ledger.write(order, 'aborted');
    }

    @Tool({ name: 'slow', description: 'Runs while the ledger holds it.' })
    async slow(@Arg('order') order: string, ctx: McpContext) {
      const { signal } = ctx;
      ctx.log('error', 'started');
      await ledger.write(order, 'work');
      await ledger.write(order, signal.aborted ? 'aborted' : 'finished');
    }

    @Tool({ name: 'chatty', description: 'Logs and reports.' })
    chatty(ctx: McpContext) {
      for (const level of ['debug', 'info', 'error'] as const) ctx.log(level, level);
      ctx.progress(1, 2);
      return 'Done.';
    }

    @Tool({ name: 'numbers', description: 'An array.', output: z.array(z.number()) })
    numbers() {
      return [1, 2];
    }

    @Tool({ name: 'link', description: 'A link.' })
    link() {
      return ToolResult.link({ uri: 'shop://orders/1', name: 'order' });
    }

    @Tool({ name: 'touch', description: 'Announces a resource, then the tools.' })
    async touch(@Arg('uri') uri: string) {
      await this.notifier.resourceUpdated(uri);
      await this.notifier.toolsChanged();
    }

    @Resource('shop://orders/{id}', { name: 'order' })
    order(@Arg('id') id: string) {
      return `Order ${id}`;
    }

    @Prompt({ name: 'greet', description: 'Asks first.' })
    async greet(ctx: ElicitContext) {
      return (await ctx.confirm('formal', 'Formal?')) ? 'Good day.' : 'Hi.';
    }
  }
  return Shop;
}

export const UPDATED = 'notifications/resources/updated';
export const TOOLS_CHANGED = 'notifications/tools/list_changed';
