import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { Type } from 'class-transformer';
import { IsDate, IsEmail, IsIn, IsInt, IsOptional, Matches, Min, ValidateNested } from 'class-validator';
import { ElicitContext, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { z } from 'zod';
import { useApp } from '../protocol/fixture.js';
import { accept, begin, callTool, capabilities, YES } from './dialogue.js';

class AddressDto {
  @IsEmail() email!: string;
  @Matches(/^\d{5}$/) zip!: string;
  @IsInt() @Min(1) boxes: number = 1;
  @IsOptional() @IsIn(['a', 'b'], { each: true }) tags?: string[];
  @IsOptional() @Type(() => Date) @IsDate() when?: Date;
}
class NestedDto {
  @ValidateNested() @Type(() => AddressDto) address!: AddressDto;
}

let script: (ctx: ElicitContext) => unknown;

@Injectable()
class Desk {
  @Tool({ name: 'run' })
  @Prompt({ name: 'run' })
  @Resource('desk://run')
  run(ctx: ElicitContext) {
    return script(ctx);
  }
}

const t = useApp({ providers: [Desk] });
const run = (next: typeof script, declared: object = capabilities) => {
  script = next;
  return callTool(t, 'run', {}, { capabilities: declared });
};
const form = (schema: any) => (ctx: ElicitContext) => ctx.elicit('q', { message: 'Tell', schema });
const NAME = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
const page = (ctx: ElicitContext) => ctx.elicit('q', { message: 'Open', url: 'https://example.com/pay' });
const SAMPLE = { messages: [{ role: 'user' as const, content: { type: 'text', text: 'Hi' } }], maxTokens: 9 };

describe('forms', () => {
  it('shows a DTO and gives an instance of it', async () => {
    let content: AddressDto | undefined;
    const first = await run(
      async (ctx) => void ({ content } = await ctx.elicit('q', { message: 'Tell', schema: AddressDto })),
    );
    expect(first.asked.q).toMatchObject({ mode: 'form', message: 'Tell' });
    expect(first.asked.q.requestedSchema).toEqual({
      type: 'object',
      required: ['email', 'zip'],
      properties: {
        email: { type: 'string', format: 'email' },
        zip: { type: 'string', description: '(pattern: ^\\d{5}$)' },
        boxes: { type: 'integer', minimum: 1, default: 1 },
        tags: { type: 'array', items: { type: 'string', enum: ['a', 'b'] } },
        when: { type: 'string', format: 'date-time' },
      },
    });
    await first.answer({ q: accept({ email: 'a@example.com', zip: '12345', when: '2030-01-01T00:00:00Z' }) });
    expect(content).toBeInstanceOf(AddressDto);
    expect(content).toEqual({ email: 'a@example.com', zip: '12345', boxes: 1, when: new Date('2030-01-01') });
  });

  it('shows a zod schema and gives its output', async () => {
    const schema = z.object({
      email: z.email(),
      size: z.enum(['s', 'm']).default('m'),
      step: z.number().multipleOf(5).describe('Step').nullable(),
    });
    const first = await run(async (ctx) => {
      const { content } = await ctx.elicit('q', { message: 'Tell', schema });
      return `${content?.size.toUpperCase()} ${content?.step?.toFixed(1)}`;
    });
    expect(first.asked.q.requestedSchema.properties).toEqual({
      email: { type: 'string', format: 'email' },
      size: { type: 'string', enum: ['s', 'm'], default: 'm' },
      step: { type: 'number', description: 'Step (multipleOf: 5)' },
    });
    const again = await first.answer({ q: accept({ email: 'a@example.com', step: 7 }) });
    expect(again.asked.q.message).toContain('step');
    expect((await again.answer({ q: accept({ email: 'a@example.com', step: 10 }) })).text).toBe('M 10.0');
  });

  it('shows a raw schema and applies its defaults', async () => {
    const first = await run(
      form({ type: 'object', properties: { size: { enum: ['s', 'm'], default: 's' } } }),
    );
    expect(first.asked.q.requestedSchema.properties.size).toEqual({
      type: 'string',
      enum: ['s', 'm'],
      default: 's',
    });
    expect((await first.answer({ q: accept() })).result.structuredContent).toEqual(accept({ size: 's' }));
  });

  it.each([
    ['a DTO', NestedDto],
    ['zod', z.object({ address: z.object({ zip: z.string() }) })],
    [
      'a free list',
      { type: 'object', properties: { address: { type: 'array', items: { type: 'string' } } } },
    ],
  ])('refuses nesting in %s', async (_, schema) => {
    expect((await run(form(schema))).result.isError).toBe(true);
    expect(t.logs.at(-1)).toContain('The field "address" cannot be shown');
  });

  it.each(['decline', 'cancel'])('gives %s with no content', async (action) => {
    const last = await (await run(form(NAME))).answer({ q: { action, content: { name: 'x' } } });
    expect(last.result.structuredContent).toEqual({ action });
  });
});

describe('consent', () => {
  it('16: asks again when the question has changed', async () => {
    let price = 10;
    const first = await run(async (ctx) => (await ctx.confirm('q', `Pay ${price}?`)) && `paid ${price}`);
    price = 999;
    const second = await first.answer({ q: YES });
    expect(second.asked.q.message).toBe('Pay 999?');
    expect((await second.answer({ q: YES })).text).toBe('paid 999');
  });

  it('16: stops when it keeps changing', async () => {
    let price = 0;
    let turn = await run((ctx) => ctx.confirm('q', `Pay ${++price}?`));
    while (turn.asked.q) turn = await turn.answer({ q: YES });
    expect([price, turn.result.isError, turn.text]).toEqual([
      5,
      true,
      expect.stringContaining('kept changing'),
    ]);
  });

  it('17: drops an answer with no state, unless the question opts out', async () => {
    const send = (q: object) => begin(t.wire, 'tools/call', { name: 'run', inputResponses: { q } });
    script = (ctx) => ctx.confirm('q', 'Sure?');
    expect((await send(YES)).asked).toHaveProperty('q');
    script = (ctx) => ctx.elicit('q', { message: 'Tell', schema: NAME, acceptUnsolicited: true });
    expect((await send(accept({ name: 'Ann' }))).text).toContain('Ann');
  });

  it('17: drops an answer to a question that is still to come', async () => {
    const first = await run(async (ctx) => [await ctx.confirm('a', 'A?'), await ctx.confirm('b', 'B?')]);
    expect(Object.keys((await first.answer({ a: YES, b: YES })).asked)).toEqual(['b']);
  });

  it('18: strips unknown fields', async () => {
    const last = await (await run(form(NAME))).answer({ q: accept({ name: 'Ann', admin: true }) });
    expect(last.result.structuredContent).toEqual(accept({ name: 'Ann' }));
  });

  it.each(
    [
      undefined,
      null,
      'yes',
      [],
      {},
      { action: 'ok' },
      accept(),
      accept({ confirm: 'true' }),
      accept({ confirm: 1 }),
    ].map((q) => [q]),
  )('18: asks again after %j', async (q) => {
    const again = await (await run((ctx) => ctx.confirm('q', 'Sure?'))).answer({ q });
    expect(again.asked.q.message).toMatch(/^Sure\?/);
    expect((await again.answer({ q: YES })).text).toBe('true');
  });

  it.each<[typeof script, object, object]>([
    [form(NAME), {}, { elicitation: { form: {} } }],
    [form(NAME), { elicitation: { url: {} } }, { elicitation: { form: {} } }],
    [page, { elicitation: {} }, { elicitation: { url: {} } }],
    [(ctx) => ctx.sample('q', SAMPLE), {}, { sampling: {} }],
    [(ctx) => ctx.sample('q', { ...SAMPLE, tools: [] }), { sampling: {} }, { sampling: { tools: {} } }],
    [(ctx) => ctx.listRoots('q').catch(() => 'swallowed'), {}, { roots: {} }],
  ])(
    '18: answers -32021 for an undeclared kind or mode (%#)',
    async (ask, declared, requiredCapabilities) => {
      expect((await run(ask, declared)).error).toMatchObject({
        code: -32021,
        data: { requiredCapabilities },
      });
    },
  );

  it('18: takes an empty capability for forms', async () => {
    expect((await run(form(NAME), { elicitation: {} })).asked).toHaveProperty('q');
  });
});

describe('other questions', () => {
  it('sends the user to a page until the step is complete', async () => {
    let done = false;
    const question = { message: 'Open', url: 'https://example.com/pay' };
    const first = await run((ctx) => ctx.elicit('q', { ...question, completed: async () => done }));
    expect(first.asked.q).toEqual({ mode: 'url', ...question });
    const second = await first.answer({ q: accept() });
    expect(second.asked.q.message).toContain('not complete');
    done = true;
    expect((await second.answer({ q: accept({ junk: 1 }) })).result.structuredContent).toEqual({
      action: 'accept',
    });
  });

  it('refuses a URL that is not a web page', async () => {
    await run((ctx) => ctx.elicit('q', { message: 'Open', url: 'javascript:void(0)' }));
    expect(t.logs.at(-1)).toContain('must be an http or https URL');
  });

  it('samples and lists roots, asking again for malformed answers', async () => {
    const first = await run((ctx) => Promise.all([ctx.sample('s', SAMPLE), ctx.listRoots('r')]));
    expect(first.result.inputRequests).toEqual({
      s: { method: 'sampling/createMessage', params: SAMPLE },
      r: { method: 'roots/list', params: {} },
    });
    const second = await first.answer({
      s: { role: 'assistant' },
      r: { roots: [{ uri: 'file:///a', name: 5 }] },
    });
    expect(Object.keys(second.asked).sort()).toEqual(['r', 's']);
    const s = { role: 'assistant', model: 'm', content: { type: 'text', text: 'Hello' } };
    const roots = [{ uri: 'file:///a', name: 'a' }];
    expect(JSON.parse((await second.answer({ s, r: { roots } })).text!)).toEqual([s, roots]);
  });
});

it('is answered by the official client, in tools, prompts and resources', async () => {
  script = async (ctx) => {
    const { content } = await ctx.elicit('q', { message: 'Where?', schema: AddressDto });
    return `${content?.zip} ${await ctx.confirm('ok', 'Sure?')}`;
  };
  const client = new Client(
    { name: 'spec', version: '1.0.0' },
    { versionNegotiation: { mode: 'auto' }, capabilities: { elicitation: { form: {} } } },
  );
  client.setRequestHandler('elicitation/create', ({ params }): any =>
    params.message === 'Sure?' ? YES : accept({ email: 'a@example.com', zip: '12345' }),
  );
  await client.connect(new StreamableHTTPClientTransport(new URL(t.url)));
  try {
    const text = { text: '12345 true' };
    expect((await client.callTool({ name: 'run' })).content).toMatchObject([text]);
    expect((await client.getPrompt({ name: 'run' })).messages).toMatchObject([{ content: text }]);
    expect((await client.readResource({ uri: 'desk://run' })).contents).toMatchObject([text]);
  } finally {
    await client.close();
  }
});
