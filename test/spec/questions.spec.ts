import { type ExecutionContext, Injectable } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { z } from 'zod';
import { accept, callTool, YES } from '../elicitation/dialogue.js';
import { useApp } from '../protocol/fixture.js';

let script: (ctx: ElicitContext) => unknown;

@Injectable()
class Desk {
  @Tool({ name: 'run' })
  run(ctx: ElicitContext) {
    return script(ctx);
  }
}

const signIn = {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = { sub: 'ann', client_id: request.headers['x-client'] };
    return true;
  },
};
const t = useApp({ providers: [Desk], mcp: { guards: [signIn] } });
const from = (client?: string) => ({ headers: { 'x-client': client } });
const run = (next: typeof script, client?: string) => {
  script = next;
  return callTool(t, 'run', {}, from(client));
};
const pay: typeof script = async (ctx) => ((await ctx.confirm('q', 'Pay?')) ? 'paid' : 'not paid');

describe('answers', () => {
  it("are taken only from the user's client that was asked", async () => {
    const first = await run(pay, 'desk');
    for (const other of ['phone', undefined]) {
      expect((await first.answer({ q: YES }, {}, from(other))).error.message).toMatch(
        /^Invalid requestState/,
      );
    }
    expect((await first.answer({ q: YES })).text).toBe('paid');
  });

  it.each(['yes', [[YES]]])('are refused as %j, and the state stays good', async (responses) => {
    const first = await run(pay);
    expect((await first.answer(responses)).error).toEqual({
      code: -32602,
      message: '"inputResponses" must be an object.',
    });
    expect((await first.answer({ q: YES })).text).toBe('paid');
  });

  it('are asked for again where a root is no file URI', async () => {
    const first = await run((ctx) => ctx.listRoots('q'));
    const again = await first.answer({ q: { roots: [{ uri: 'https://example.com/' }] } });
    const roots = [{ uri: 'file:///work' }];
    expect(again.result.resultType).toBe('input_required');
    expect((await again.answer({ q: { roots } })).result.structuredContent).toEqual(roots);
  });
});

describe('questions', () => {
  const form = (schema: any) => run((ctx) => ctx.elicit('q', { message: 'Pick', schema }));
  const listOf = (items: object) => ({ type: 'object', properties: { tags: { type: 'array', items } } });
  const titled = {
    anyOf: [
      { const: 'a', title: 'First' },
      { const: 'b', title: 'b' },
    ],
  };
  const union = z.union([z.literal('a').meta({ title: 'First' }), z.literal('b')]);

  it.each([
    ['a zod union', z.object({ tags: z.array(union) }), titled],
    ['constants', listOf({ anyOf: [{ const: 'a', title: 'First' }, { const: 'b' }] }), titled],
    ['a nullable enum', listOf({ enum: ['a', 'b', null] }), { type: 'string', enum: ['a', 'b'] }],
  ])('show a list of %s as a multiple choice', async (_, schema, items) => {
    const first = await form(schema);
    expect(first.asked.q.requestedSchema.properties.tags).toEqual({ type: 'array', items });
    const answer = accept({ tags: ['b'] });
    expect((await first.answer({ q: answer })).result.structuredContent).toEqual(answer);
  });

  it('show no list whose items are not a choice of strings', async () => {
    expect((await form(listOf({ anyOf: [{ type: 'string' }, { const: 1 }] }))).result.isError).toBe(true);
    expect(t.logs.at(-1)).toContain('The field "tags" cannot be shown');
  });

  it("state no default that is not of its field's type", async () => {
    const { asked } = await form({ type: 'object', properties: { age: { type: 'integer', default: '5' } } });
    expect(asked.q.requestedSchema.properties.age).toEqual({ type: 'integer', description: '(default: 5)' });
  });

  it('send no URL with credentials', async () => {
    const url = 'https://ann:hunter2@example.com/pay';
    expect((await run((ctx) => ctx.elicit('q', { message: 'Open', url }))).result.isError).toBe(true);
    expect(t.logs.at(-1)).toContain('must hold no credentials');
  });
});
