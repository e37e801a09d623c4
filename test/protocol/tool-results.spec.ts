import { Readable } from 'node:stream';
import {
  BadGatewayException,
  type CallHandler,
  ClassSerializerInterceptor,
  ConflictException,
  type ExecutionContext,
  HttpException,
  Injectable,
  StreamableFile,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { Exclude, Transform, Type } from 'class-transformer';
import { IsInt, IsString, ValidateNested } from 'class-validator';
import { McpError, Tool, ToolError, ToolResult } from 'nest-mcp-kit';
import { map, of } from 'rxjs';
import { adapters } from '../support/app.js';
import { useApp } from './fixture.js';

class User {
  id = 1;
  @Exclude() password = 'secret';
}

class IdDto {
  @IsInt() id!: number;
}

class CardDto {
  @IsString() @Transform(({ value }) => `*${value.slice(-2)}`) number!: string;
}

class WalletDto {
  @ValidateNested() @Type(() => CardDto) card!: CardDto;
}

const card = (number: string) => Object.assign(new CardDto(), { number });

let produce: () => unknown;

@Injectable()
class ResultsService {
  @Tool({ name: 'plain' }) plain() {
    return produce();
  }
  @Tool({ name: 'typed', output: IdDto }) typed() {
    return produce();
  }

  @UseInterceptors(ClassSerializerInterceptor)
  @Tool({ name: 'card', output: CardDto })
  card() {
    return produce();
  }

  @UseInterceptors({ intercept: () => of(Buffer.from('hi')) })
  @Tool({ name: 'cached' })
  cached() {}

  @UseInterceptors(ClassSerializerInterceptor)
  @Tool({ name: 'wallet', output: WalletDto })
  wallet() {
    return produce();
  }

  @UseInterceptors({
    intercept: (_: unknown, next: CallHandler) =>
      next.handle().pipe(map((value) => ({ ...value, trace: 1 }))),
  })
  @Tool({ name: 'copied', output: CardDto })
  copied() {
    return produce();
  }

  @UseInterceptors({ intercept: () => of({ number: '1234' }) })
  @Tool({ name: 'answered', output: CardDto })
  answered() {}

  @UseGuards({
    canActivate(context: ExecutionContext) {
      context.switchToHttp().getResponse().header('Retry-After', '9');
      return produce() as boolean;
    },
  })
  @Tool({ name: 'guarded' })
  guarded() {}
}

const text = (value: string) => ({ type: 'text', text: value });
const bytes = Buffer.from('hi');
const fail = (error: unknown) => () => {
  throw error;
};

describe.each(adapters)('tool results on %s', (adapter) => {
  const t = useApp({ adapter, providers: [ResultsService], mcp: { limits: { resultBytes: 1000 } } });
  const run = (name: string, make: () => unknown) => {
    produce = make;
    return t.wire.call(name);
  };
  const resultOf = async (name: string, make: () => unknown) => {
    const { resultType, _meta, ...rest } = (await run(name, make)).result;
    expect([resultType, _meta]).toEqual(['complete', expect.anything()]);
    return rest;
  };

  it.each([
    ['nothing', undefined, 'Done.'],
    ['null', null, 'null'],
    ['false', false, 'false'],
    ['a string', 'a "b"', 'a "b"'],
    ['an observable', of(1, 2), '2'],
  ])('gives %s as text', async (_, value, expected) => {
    expect(await resultOf('plain', () => value)).toEqual({ content: [text(expected)] });
  });

  it.each([
    [
      'a look-alike',
      'plain',
      { content: [text('x')], isError: true },
      { content: [text('x')], isError: true },
    ],
    ['entities', 'plain', [new User()], [{ id: 1 }]],
    [
      'what JSON lacks',
      'plain',
      { n: 5n, at: new Date(0), set: new Set([1]) },
      { n: '5', at: '1970-01-01T00:00:00.000Z', set: [1] },
    ],
    ['undeclared fields', 'typed', { id: 1, cost: 3 }, { id: 1 }],
    [
      'a structured ToolResult',
      'typed',
      new ToolResult({ structuredContent: { id: 1, cost: 3 } }),
      { id: 1 },
    ],
    ['a row for a DTO that masks', 'card', { number: '1234' }, { number: '*34' }],
    ['a DTO that masks', 'card', card('4'), { number: '*4' }],
    ['such a DTO in a plain object', 'wallet', { card: card('4') }, { card: { number: '*4' } }],
    ["an interceptor's copy of it", 'copied', card('1234'), { number: '*34' }],
    ["an interceptor's own row", 'answered', undefined, { number: '*34' }],
  ])('gives %s as the same data twice', async (_, name, value, expected) => {
    expect(await resultOf(name, () => value)).toEqual({
      content: [text(JSON.stringify(expected))],
      structuredContent: expected,
    });
  });

  it('gives every kind of content', async () => {
    const link = { uri: 'a://b', name: 'b' };
    const resource = { uri: 'a://c', text: 'c' };
    const annotations = { priority: 1 };
    const result = ToolResult.of(
      'a',
      ToolResult.text('b', { annotations }),
      ToolResult.image(bytes, 'image/png'),
      ToolResult.audio('aGk=', 'audio/wav'),
      ToolResult.link(link),
      ToolResult.resource(resource),
    );
    expect(await resultOf('plain', () => result)).toEqual({
      content: [
        text('a'),
        { ...text('b'), annotations },
        { type: 'image', data: 'aGk=', mimeType: 'image/png' },
        { type: 'audio', data: 'aGk=', mimeType: 'audio/wav' },
        { type: 'resource_link', ...link },
        { type: 'resource', resource },
      ],
    });
  });

  it('keeps the error flag, data and _meta of joined results', async () => {
    const data = new ToolResult({ structuredContent: { id: 1 }, _meta: { a: 1 } });
    expect(
      (await run('plain', () => ToolResult.of(ToolResult.error('No'), data, 'Why'))).result,
    ).toMatchObject({
      content: [text('No'), text('Why')],
      isError: true,
      structuredContent: { id: 1 },
      _meta: { a: 1, 'io.modelcontextprotocol/serverInfo': { name: 'test' } },
    });
  });

  it.each([
    ['image/png', bytes, { type: 'image', data: 'aGk=' }],
    ['application/pdf', bytes, { resource: { mimeType: 'application/pdf', blob: 'aGk=' } }],
    ['text/csv', bytes, { resource: { mimeType: 'text/csv', text: 'hi' } }],
    ['text/csv', Buffer.from([0xe9]), { resource: { blob: '6Q==' } }],
  ])('gives a file of type %s', async (type, data, block) => {
    const file = () => new StreamableFile(Readable.from([data]), { type });
    expect((await resultOf('plain', file)).content).toMatchObject([block]);
  });

  it.each(['plain', 'cached'])('gives bytes from the tool %s as a file', async (name) => {
    expect((await resultOf(name, () => bytes)).content).toMatchObject([{ resource: { blob: 'aGk=' } }]);
  });

  it.each([
    ['text', () => '世'.repeat(400)],
    ['data', () => Array(1000).fill(1)],
    ['a ToolResult', () => ToolResult.text('x'.repeat(1001))],
    ['a file', () => Buffer.alloc(1001)],
  ])('says how to narrow %s past the limit', async (_, make) => {
    expect(await resultOf('plain', make)).toEqual({
      isError: true,
      content: [text(expect.stringContaining('narrow'))],
    });
  });

  it.each([new ConflictException('Sold out'), new ToolError('Sold out')])('passes on %p', async (error) => {
    expect(await resultOf('typed', fail(error))).toEqual({ isError: true, content: [text('Sold out')] });
  });

  it.each([
    new Error('db secret'),
    new BadGatewayException('db secret'),
    'db secret',
    // As a microservice's client rejects.
    { status: 'error', message: 'db secret' },
    Object.assign(Object.create(null), { detail: 'db secret' }),
  ])('gives only a reference for %p', async (error) => {
    const reply = await run('plain', fail(error));
    const reference = /^Internal error\. Reference: (\S+)$/.exec(reply.text!)![1]!;
    expect(reply.result.isError).toBe(true);
    expect(t.logs.find((line) => line.includes(reference))).toContain('db secret');
  });

  it('says that the tool ran when its result breaks the schema', async () => {
    expect((await run('typed', () => ({ id: 'x' }))).text).toMatch(/^The tool ran.*Reference/);
  });

  it('sends an McpError as a JSON-RPC error', async () => {
    expect(await run('plain', fail(McpError.missingCapability({ roots: {} })))).toMatchObject({
      status: 400,
      error: { code: -32021, data: { requiredCapabilities: { roots: {} } } },
    });
  });

  it.each([
    [401, fail(new HttpException('Who?', 401))],
    [403, () => false],
    [429, fail(new HttpException('Slow down', 429))],
  ])("answers a guard's denial with %d and its headers", async (status, verdict) => {
    const reply = await run('guarded', verdict);
    expect([reply.status, reply.error.code, reply.headers.get('retry-after')]).toEqual([status, status, '9']);
  });
});
