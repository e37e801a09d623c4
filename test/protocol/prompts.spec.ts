import { Injectable, UseGuards } from '@nestjs/common';
import { IsIn, IsInt, IsOptional, IsString } from 'class-validator';
import { Arg, Complete, Field, Prompt, Resource } from 'nest-mcp-kit';
import { bootError } from '../support/app.js';
import { useApp } from './fixture.js';

class ApologyDto {
  @Field({ description: 'Who' }) @IsString() customer!: string;
  @IsOptional() @IsInt() days?: number;
  @Field({ nullable: true }) @IsOptional() @IsIn(['Formal', 'friendly', 'neutral']) tone?: string;
}

const image = { type: 'image', data: 'aGk=', mimeType: 'image/png' };

@Injectable()
class SupportService {
  @Prompt({ name: 'apology', description: 'Apologise' })
  apology({ customer, days = 0 }: ApologyDto) {
    return `${customer}: ${days + 1}`;
  }

  @Prompt({ name: 'chat' })
  chat() {
    return { description: 'Made now', messages: ['Hi', { role: 'assistant', content: image }] };
  }

  @Prompt({ name: 'wrong' })
  wrong() {
    return [{ role: 'system', content: 'x' }];
  }

  @Complete({ prompt: 'apology', argument: 'customer' })
  customers(typed: string) {
    return Array.from({ length: 150 }, (_, index) => `${typed}${index}`);
  }

  @Complete({ prompt: 'apology', argument: 'days' })
  rows() {
    return [{ days: 1 }];
  }

  @Resource('repo://{owner}/{name}')
  repo(@Arg('owner') owner: string, @Arg('name') name: string) {
    return owner + name;
  }

  @Complete({ resource: 'repo://{owner}/{name}', argument: 'name' })
  repos(typed: string, @Arg('owner', { optional: true }) owner?: string) {
    return [`${owner}/${typed}`];
  }

  @UseGuards({ canActivate: () => false })
  @Prompt({ name: 'secret' })
  secret(input: ApologyDto) {
    return input.customer;
  }

  @Complete({ prompt: 'secret', argument: 'customer' })
  secrets() {
    return ['hidden'];
  }
}

describe('prompts and completions', () => {
  const t = useApp({ providers: [SupportService] });
  const get = (name: string, args?: object) => t.wire.send('prompts/get', { name, arguments: args });
  const complete = (ref: object, name: string, value: unknown, context?: object) =>
    t.wire.send('completion/complete', { ref, argument: { name, value }, context });
  const prompt = (name: string) => ({ type: 'ref/prompt', name });

  it('lists the arguments', async () => {
    expect((await t.wire.send('prompts/list')).result.prompts[0].arguments).toEqual([
      { name: 'customer', description: 'Who', required: true },
      { name: 'days', required: false },
      { name: 'tone', required: false },
    ]);
  });

  it.each([
    ['2', 'Ann: 3'],
    ['', 'Ann: 1'],
  ])('parses the argument "%s"', async (days, text) => {
    expect((await get('apology', { customer: 'Ann', days })).result).toMatchObject({
      description: 'Apologise',
      messages: [{ role: 'user', content: { type: 'text', text } }],
    });
  });

  it('gives messages and their own description', async () => {
    expect((await get('chat')).result).toMatchObject({
      description: 'Made now',
      messages: [
        { role: 'user', content: { text: 'Hi' } },
        { role: 'assistant', content: image },
      ],
    });
  });

  it.each([
    ['apology', -32602, 'customer'],
    ['unknown', -32602, 'Unknown prompt'],
    ['wrong', -32603, 'Reference'],
  ])('fails for %s', async (name, code, cause) => {
    expect((await get(name)).error).toMatchObject({ code, message: expect.stringContaining(cause) });
  });

  it('completes with at most 100 values', async () => {
    const { completion } = (await complete(prompt('apology'), 'customer', 'a')).result;
    expect(completion).toMatchObject({ total: 150, hasMore: true });
    expect([completion.values.length, completion.values[0]]).toEqual([100, 'a0']);
  });

  it.each([
    ['tone', 'f', ['Formal', 'friendly']],
    ['tone', 'n', ['neutral']],
    ['constructor', '', []],
  ])('completes %s from "%s" with no method', async (name, typed, values) => {
    expect((await complete(prompt('apology'), name, typed)).result.completion.values).toEqual(values);
  });

  it('hands the other arguments to the method', async () => {
    const ref = { type: 'ref/resource', uri: 'repo://{owner}/{name}' };
    const { result } = await complete(ref, 'name', '', { arguments: { owner: 'ann', extra: 'x' } });
    expect(result.completion.values).toEqual(['ann/']);
  });

  it('does not pass off objects as suggestions', async () => {
    expect((await complete(prompt('apology'), 'days', '')).error.code).toBe(-32603);
  });

  it.each(['customer', 'tone'])("applies the prompt's guards to completing %s", async (name) => {
    expect((await complete(prompt('secret'), name, '')).status).toBe(403);
  });

  it.each([
    [prompt('unknown'), ''],
    [{ type: 'ref/resource', uri: 'a://b' }, ''],
    [{ type: 'ref/tool' }, ''],
    [prompt('apology'), 5],
  ])('refuses to complete %j from %j', async (ref, value) => {
    expect((await complete(ref, 'customer', value)).error.code).toBe(-32602);
  });

  it('stops the boot for a completion of nothing', async () => {
    @Injectable()
    class Stray {
      @Complete({ prompt: 'none', argument: 'a' }) subject() {}
      @Complete({ prompt: 'apology', argument: 'a' }) argument() {}
    }
    expect(await bootError({ providers: [SupportService, Stray] })).toMatch(
      /Stray.subject: "none" is no prompt.*Stray.argument: "apology" has no argument "a"/s,
    );
  });
});
