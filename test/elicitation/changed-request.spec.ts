import {
  Body,
  Controller,
  Post,
  type CallHandler,
  type ExecutionContext,
  Injectable,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { IsInt } from 'class-validator';
import { Arg, ElicitContext, Tool } from 'nest-mcp-kit';
import { OldClient } from '../legacy/old-client.js';
import { useApp } from '../protocol/fixture.js';
import { callTool, YES } from './dialogue.js';

const changing = (change: (request: any) => unknown) =>
  UseInterceptors({
    intercept: (context: ExecutionContext, next: CallHandler) => (
      change(context.switchToHttp().getRequest()),
      next.handle()
    ),
  });
let stamps = 0;

@Injectable()
class Desk {
  @changing((request) => Object.assign(request, { user: { id: 'ann' }, tenant: 'acme' }))
  @Tool({ name: 'named_late' })
  async namedLate(ctx: ElicitContext) {
    await ctx.once('reserve', () => 1);
    return (await ctx.confirm('confirm', 'Sure?')) && `paid by ${ctx.principal}`;
  }

  @UseGuards({ canActivate: (context) => !!(context.switchToHttp().getRequest().body.stamp = ++stamps) })
  @Tool({ name: 'stamped', confirm: true })
  stamped(@Arg('amount') amount: number) {
    return `paid ${amount}`;
  }

  @changing((request) => (request.body = { amount: 999 }))
  @Tool({ name: 'replaced', confirm: true })
  replaced(@Arg('amount') amount: number) {
    return `paid ${amount}`;
  }
}

class PaymentDto {
  @IsInt() amount!: number;
}

@Controller('payments')
class Payments {
  @changing((request) => Object.assign(request.body, { amount: 999, stamp: ++stamps }))
  @Tool({ name: 'routed', confirm: true })
  @Post()
  routed(@Body() { amount }: PaymentDto) {
    return `paid ${amount}`;
  }
}

const t = useApp({ providers: [Desk], controllers: [Payments] });

it('2: continues a call whose user and tenant are set after the guards', async () => {
  expect((await (await callTool(t, 'named_late')).answer({ confirm: YES })).text).toBe('paid by ann');
});

it('2: continues such a call for a 2025-era client', async () => {
  const client = await new OldClient(t.url).initialize();
  const call = await client.begin('named_late');
  expect(await client.answer(call.first)).toBe(202);
  expect((await call.rest()).text).toBe('paid by ann');
});

it.each([
  ['stamped', 10],
  ['replaced', 999],
  ['routed', 999],
])('16: quotes the arguments that %s gets, and no field that the app adds', async (name, amount) => {
  const first = await callTool(t, name, { amount: 10 });
  expect(first.asked.confirm.message).toBe(`Run ${name} with {"amount":${amount}}?`);
  expect((await first.answer({ confirm: YES })).text).toBe(`paid ${amount}`);
});
