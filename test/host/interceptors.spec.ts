import {
  type ArgumentsHost,
  type CallHandler,
  Catch,
  ClassSerializerInterceptor,
  ConflictException,
  Controller,
  Get,
  Injectable,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR } from '@nestjs/core';
import { Exclude, Expose } from 'class-transformer';
import { IsInt, IsString } from 'class-validator';
import { Arg, Complete, Prompt, Resource, Tool, ToolResult } from 'nest-mcp-kit';
import { map, of } from 'rxjs';
import { adapters } from '../support/app.js';
import { complete, useApp } from './support.js';

@Injectable()
class Envelope {
  intercept(_: unknown, next: CallHandler) {
    return next.handle().pipe(map((data) => ({ success: true, message: 'OK', data })));
  }
}

@Catch()
class CatchAll {
  catch(_: unknown, host: ArgumentsHost) {
    host.switchToHttp().getResponse().status(418).send({ filtered: true });
  }
}

class Account {
  id = 1;
  @Exclude() password = 'hidden';
  @Expose({ groups: ['admin'] }) note = 'internal';
}
class IdDto {
  @IsInt() id!: number;
}
class PageDto {
  @IsString({ each: true }) data!: string[];
  @IsInt() total!: number;
}

const addOwner = {
  intercept: (_: unknown, next: CallHandler) =>
    next.handle().pipe(map((value) => ({ ...value, owner: { id: 2 } }))),
};

@Injectable()
class Shop {
  @Tool({ name: 'plain' }) plain() {
    return of(new Account());
  }
  @Tool({ name: 'typed', output: IdDto }) typed() {
    return { id: 1, extra: true };
  }
  @Tool({ name: 'page', output: PageDto }) page() {
    return { data: ['a'], total: 1 };
  }
  @UseInterceptors(addOwner) @Tool({ name: 'enriched', output: IdDto }) enriched() {
    return { id: 1 };
  }
  @Tool({ name: 'rich' }) rich() {
    return ToolResult.text('hello');
  }
  @Tool({ name: 'conflict' }) conflict() {
    throw new ConflictException('Already paid');
  }
  @Tool({ name: 'crash' }) crash() {
    throw new Error('database password');
  }
  @UseGuards({ canActivate: () => of(false) }) @Tool({ name: 'denied' }) denied() {}
  @Resource('shop://terms') terms() {
    return 'Terms';
  }
  @Resource('shop://account') account() {
    return new Account();
  }
  @Prompt({ name: 'greet' }) greet(@Arg('who') who: string) {
    return `Greet ${who}`;
  }
  @Complete({ prompt: 'greet', argument: 'who' }) names() {
    return ['all'];
  }
}

@Controller()
class Broken {
  @Get('broken') broken() {
    throw new Error('broken');
  }
}

const globally = (...types: any[]) => types.map((useClass) => ({ provide: APP_INTERCEPTOR, useClass }));
const wrapped = { success: true, message: 'OK', data: { id: 1 } };

describe.each(adapters)('on %s', (adapter) => {
  describe.each([
    ['an envelope', [Envelope], [], wrapped],
    ['an envelope around the serializer', [Envelope, ClassSerializerInterceptor], [], wrapped],
    ['the serializer around an envelope', [ClassSerializerInterceptor, Envelope], [], wrapped],
    ['a skipped envelope', [Envelope, ClassSerializerInterceptor], [Envelope], { id: 1 }],
  ])('%s', (_, interceptors, skipInterceptors, data) => {
    const host = useApp({
      adapter,
      mcp: { skipInterceptors },
      providers: [Shop, ...globally(...interceptors)],
    });
    const structured = async (name: string) => (await host.wire.call(name)).result.structuredContent;
    const read = async (uri: string) =>
      (await host.wire.send('resources/read', { uri })).result.contents[0].text;

    it('shapes plain data as on a route', async () => {
      expect(await structured('plain')).toEqual(data);
      expect(JSON.parse(await read('shop://account'))).toEqual(data);
    });

    it.each([
      ['typed', { id: 1 }],
      ['page', { data: ['a'], total: 1 }],
      ['enriched', { id: 1 }],
    ])('keeps the declared output of %s', async (name, expected) => {
      expect(await structured(name)).toEqual(expected);
    });

    it("keeps the protocol's shapes", async () => {
      const { wire } = host;
      expect((await wire.call('rich')).result.content).toEqual([{ type: 'text', text: 'hello' }]);
      expect(await read('shop://terms')).toBe('Terms');
      const prompt = await wire.send('prompts/get', { name: 'greet', arguments: { who: 'all' } });
      expect(prompt.result.messages).toEqual([
        { role: 'user', content: { type: 'text', text: 'Greet all' } },
      ]);
      expect((await complete(wire, 'greet', 'who')).result.completion.values).toEqual(['all']);
      expect((await wire.send('prompts/list')).result.prompts).toHaveLength(1);
    });
  });

  describe('a catch-all filter', () => {
    const host = useApp({
      adapter,
      controllers: [Broken],
      providers: [Shop, { provide: APP_FILTER, useClass: CatchAll }],
    });

    it('answers for routes only', async () => {
      expect((await fetch(`${host.origin}/broken`)).status).toBe(418);
      expect(await host.wire.call('conflict')).toMatchObject({
        status: 200,
        text: 'Already paid',
        result: { isError: true },
      });
      expect((await host.wire.call('crash')).text).toMatch(/^Internal error. Reference: [\w-]+$/);
      expect(await host.wire.call('denied')).toMatchObject({
        status: 403,
        error: { message: 'Forbidden resource' },
      });
    });
  });
});
