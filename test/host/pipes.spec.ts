import {
  type CallHandler,
  DefaultValuePipe,
  Injectable,
  ParseUUIDPipe,
  UseGuards,
  UseInterceptors,
  UsePipes,
  ValidationPipe,
} from '@nestjs/common';
import { Transform } from 'class-transformer';
import { IsInt, IsString, Max } from 'class-validator';
import { Arg, Complete, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { complete, useApp } from './support.js';

const trail: string[] = [];
const note = <T>(step: string, value: T) => (trail.push(step), value);
const guard = (level: string) => ({ canActivate: () => note(`${level} guard`, true) });
const interceptor = (level: string) => ({
  intercept: (_: unknown, next: CallHandler) => note(`${level} interceptor`, next).handle(),
});
const pipe = (level: string) => ({
  transform: (value: string) => note(`${level} pipe`, `${value} ${level}`),
});
const enhanced =
  (level: string): any =>
  (...target: [any, any, any]) => {
    for (const decorate of [
      UseGuards(guard(level)),
      UseInterceptors(interceptor(level)),
      UsePipes(pipe(level)),
    ])
      decorate(...target);
  };

@Injectable()
@enhanced('class')
class Echo {
  @enhanced('method')
  @Tool({ name: 'echo' })
  @Prompt({ name: 'echo' })
  @Resource('echo://{text}')
  echo(@Arg('text', pipe('parameter')) text: string) {
    return text;
  }

  @UseInterceptors(interceptor('method'))
  @UsePipes(pipe('method'))
  @Complete({ prompt: 'echo', argument: 'text' })
  texts(@Arg('text', pipe('parameter')) text: string) {
    return [text];
  }
}

class PaymentDto {
  @Transform(({ value }) => value * 100) @IsInt() amount!: number;
}
class TransferDto {
  @IsInt() @Max(10) amount!: number;
  @IsString({ groups: ['create'] }) to!: string;
}
class AuditedPipe extends ValidationPipe {
  override transform(value: unknown, metadata: any) {
    return super.transform(value, metadata);
  }
}

@Injectable()
class Payments {
  @Tool({ name: 'pay' })
  pay(payment: PaymentDto) {
    return [payment instanceof PaymentDto, payment.amount];
  }

  @Tool({ name: 'find' })
  find(@Arg('id', ParseUUIDPipe) id: string, @Arg('limit', new DefaultValuePipe(5)) limit: number) {
    return [id, limit];
  }

  @UsePipes(new ValidationPipe({ groups: ['create'] }))
  @Tool({ name: 'transfer' })
  transfer(transfer: TransferDto) {
    return transfer.amount;
  }
}

describe.each(adapters)('on %s', (adapter) => {
  describe('enhancers of every level', () => {
    const host = useApp({
      adapter,
      providers: [Echo],
      mcp: { guards: [guard('option')] },
      configure: (app) =>
        app
          .useGlobalGuards(guard('global'))
          .useGlobalInterceptors(interceptor('global'))
          .useGlobalPipes(pipe('global')),
    });
    beforeEach(() => void (trail.length = 0));

    it.each([
      ['a tool', () => host.wire.call('echo', { text: 'a' })],
      ['a resource', () => host.wire.send('resources/read', { uri: 'echo://a' })],
      ['a prompt', () => host.wire.send('prompts/get', { name: 'echo', arguments: { text: 'a' } })],
      ['a completion', () => complete(host.wire, 'echo', 'text', 'a')],
    ])("run once and in Nest's order for %s", async (_, send) => {
      expect(JSON.stringify((await send()).result)).toContain('"a global class method parameter"');
      expect(trail).toEqual([
        ...['global', 'option', 'class', 'method'].map((level) => `${level} guard`),
        ...['global', 'class', 'method'].map((level) => `${level} interceptor`),
        ...['global', 'class', 'method', 'parameter'].map((level) => `${level} pipe`),
      ]);
    });

    it('run for a list if they are global', async () => {
      await host.wire.send('tools/list');
      expect(trail).toEqual(['global guard', 'option guard', 'global interceptor']);
    });
  });

  describe.each([ValidationPipe, AuditedPipe])('a global %p', (Pipe) => {
    const host = useApp({
      adapter,
      providers: [Payments],
      configure: (app) => app.useGlobalPipes(new Pipe({ transform: true, whitelist: true })),
    });

    it('applies a @Transform once', async () => {
      expect((await host.wire.call('pay', { amount: 2 })).result.structuredContent).toEqual([true, 200]);
    });

    it('does not drop a misspelt key', async () => {
      expect((await host.wire.call('pay', { amount: 2, amonut: 3 })).text).toContain('amonut');
    });

    it("leaves a parameter's pipes to run, and names what they refuse", async () => {
      const id = crypto.randomUUID();
      expect((await host.wire.call('find', { id })).result.structuredContent).toEqual([id, 5]);
      expect(await host.wire.call('find', { id: 'x' })).toMatchObject({
        result: { isError: true },
        text: expect.stringMatching(/\bid\b/),
      });
    });

    it("keeps its rules beside a method's pipe with groups", async () => {
      expect((await host.wire.call('transfer', { amount: 10, to: 'a' })).text).toBe('10');
      expect((await host.wire.call('transfer', { amount: 11, to: 'a' })).result.isError).toBe(true);
      expect((await host.wire.call('transfer', { amount: 10 })).result.isError).toBe(true);
    });
  });
});
