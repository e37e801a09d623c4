import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Arg, ElicitContext, McpError, Tool } from 'nest-mcp-kit';
import { Task } from 'nest-mcp-kit/tasks';
import { createMcpTestClient } from 'nest-mcp-kit/testing';
import { adapters } from '../support/app.js';
import { appOn, shopModule } from './shop.js';

@Injectable()
class Bank {
  charges = 0;

  charge = () => {
    this.charges++;
    return 'Paid';
  };

  @Tool({ name: 'bare_after' })
  async bareAfter(ctx: ElicitContext) {
    await ctx.confirm('confirm', 'Pay?');
    return this.charge();
  }

  @Tool({ name: 'once_after' })
  async onceAfter(ctx: ElicitContext) {
    await ctx.confirm('confirm', 'Pay?');
    ctx.log('info', 'Paying');
    return ctx.once('charge', this.charge);
  }

  @Tool({ name: 'memo_before' })
  async memoBefore(ctx: ElicitContext) {
    const receipt = await ctx.memo('charge', this.charge);
    await ctx.confirm('confirm', 'Mail it?');
    return receipt;
  }

  @Tool({ name: 'bare_before' })
  async bareBefore(ctx: ElicitContext) {
    const receipt = this.charge();
    await ctx.confirm('confirm', 'Mail it?');
    return receipt;
  }

  @Tool({ name: 'once_before' })
  async onceBefore(ctx: ElicitContext) {
    const receipt = await ctx.once('charge', this.charge);
    await ctx.confirm('confirm', 'Mail it?');
    return receipt;
  }

  @Tool({ name: 'once_between' })
  async onceBetween(ctx: ElicitContext) {
    await ctx.confirm('confirm', 'Pay?');
    const receipt = await ctx.once('charge', this.charge);
    await ctx.confirm('mail', 'Mail it?');
    return receipt;
  }

  @Tool({ name: 'on_commit' })
  async onCommit(ctx: ElicitContext) {
    await ctx.confirm('confirm', 'Pay?');
    ctx.onCommit(this.charge);
    return 'Paid';
  }

  @Tool({ name: 'bare_keyed', idempotencyKey: 'key' })
  bareKeyed(@Arg('key') _key: string, _ctx: ElicitContext) {
    return this.charge();
  }

  @Tool({ name: 'once_keyed', idempotencyKey: 'key' })
  onceKeyed(@Arg('key') _key: string, ctx: ElicitContext) {
    return ctx.once('charge', this.charge);
  }

  @Tool({ name: 'false_hint', annotations: { idempotentHint: true } })
  falseHint() {
    return this.charge();
  }

  @Tool({ name: 'once_hinted', annotations: { idempotentHint: true } })
  onceHinted(ctx: ElicitContext) {
    return this.onceAfter(ctx);
  }

  @Tool({ name: 'memo_between' })
  async memoBetween(ctx: ElicitContext) {
    await ctx.confirm('confirm', 'Pay?');
    const receipt = await ctx.memo('charge', this.charge);
    await ctx.confirm('mail', 'Mail it?');
    return receipt;
  }

  @Tool({ name: 'bare_failing' })
  async bareFailing(ctx: ElicitContext) {
    await this.bareAfter(ctx);
    throw new McpError(1050, 'Out of paper.');
  }

  @Tool({ name: 'once_failing' })
  async onceFailing(ctx: ElicitContext) {
    await this.onceAfter(ctx);
    throw new McpError(1050, 'Out of paper.');
  }

  @Task({ resumable: true })
  @Tool({ name: 'bare_resumable' })
  bareResumable() {
    return this.charge();
  }

  @Task({ resumable: true })
  @Tool({ name: 'once_resumable' })
  onceResumable(ctx: ElicitContext) {
    return this.onceBetween(ctx);
  }

  @Task({ resumable: true })
  @Tool({ name: 'on_commit_resumable' })
  onCommitResumable(ctx: ElicitContext) {
    return this.onCommit(ctx);
  }

  @Task({ resumable: true })
  @Tool({ name: 'quote_resumable' })
  async quoteResumable(ctx: ElicitContext) {
    const quote = await ctx.memo('quote', randomUUID);
    await ctx.confirm('confirm', `Accept ${quote}?`);
    return `Accept ${quote}?`;
  }

  @Task()
  @Tool({ name: 'bare_optional_task' })
  bareOptionalTask(ctx: ElicitContext) {
    return this.bareBefore(ctx);
  }

  @Task()
  @Tool({ name: 'once_optional_task' })
  onceOptionalTask(ctx: ElicitContext) {
    return this.onceBefore(ctx);
  }

  @Task({ required: true })
  @Tool({ name: 'bare_required_task' })
  bareRequiredTask(ctx: ElicitContext) {
    return this.bareBefore(ctx);
  }

  @Tool({ name: 'plain' })
  plain() {
    return this.charge();
  }

  @Tool({ name: 'confirmed', confirm: 'Pay?' })
  confirmed() {
    return this.charge();
  }

  @Tool({ name: 'keyed', idempotencyKey: 'key' })
  keyed(@Arg('key') _key: string) {
    return this.charge();
  }

  @Task()
  @Tool({ name: 'task' })
  task() {
    return this.charge();
  }

  @Task()
  @Tool({ name: 'confirmed_task', confirm: 'Pay?' })
  confirmedTask(_ctx: ElicitContext) {
    return this.charge();
  }
}

describe.each(adapters)('replay mode on %s', (adapter) => {
  let app;
  let mcp;
  let requests = 0;

  async function chargesOf(name, replay) {
    const bank = Object.assign(app.get(Bank), { charges: 0 });
    const args = name.endsWith('keyed') ? { key: `${replay}` } : {};
    expect((await mcp.callTool(name, args, { replay })).text).toBe('Paid');
    return bank.charges;
  }

  beforeAll(async () => {
    app = appOn(adapter, await shopModule({}, [Bank]).compile());
    app.use((_request, _response, next) => {
      requests++;
      next();
    });
    mcp = await createMcpTestClient(app, { answers: { confirm: true, mail: true } });
  });
  afterAll(() => app.close());

  it.each([
    'bare_after',
    'memo_before',
    'memo_between',
    'bare_keyed',
    'false_hint',
    'bare_resumable',
    'bare_optional_task',
  ])('exposes %s, which passes without it', async (name) => {
    expect(await chargesOf(name, false)).toBe(1);
    expect(await chargesOf(name, true)).toBe(2);
  });

  it('exposes an effect before a question', async () => {
    expect(await chargesOf('bare_before', true)).toBe(4);
  });

  it.each([
    'once_after',
    'once_before',
    'once_between',
    'once_keyed',
    'once_hinted',
    'on_commit',
    'plain',
    'confirmed',
    'keyed',
    'task',
    'confirmed_task',
    'once_resumable',
    'on_commit_resumable',
    'once_optional_task',
    'bare_required_task',
  ])('raises no alarm for %s', async (name) => {
    expect(await chargesOf(name, true)).toBe(1);
  });

  it.each([
    ['bare_failing', 2],
    ['once_failing', 1],
  ])('gives the error of %s after %i charges', async (name, charges) => {
    const bank = Object.assign(app.get(Bank), { charges: 0 });
    await expect(mcp.callTool(name, {}, { replay: true })).rejects.toMatchObject({ code: 1050 });
    expect(bank.charges).toBe(charges);
  });

  it('finds that a task which runs again keeps the memo that its question quoted', async () => {
    const { text, questions } = await mcp.callTool('quote_resumable', {}, { replay: true });
    expect(questions.map(({ message }) => message)).toEqual([text]);
  });

  it('duplicates both rounds of a confirmed tool', async () => {
    requests = 0;
    await chargesOf('confirmed', true);
    expect(requests).toBe(4);
  });

  it('shows each question and log once', async () => {
    expect(await mcp.with({ replay: true }).callTool('once_after')).toMatchObject({
      questions: [{ key: 'confirm' }],
      logs: [{ data: 'Paying' }],
    });
  });
});
