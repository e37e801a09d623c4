import { randomUUID } from 'node:crypto';
import {
  ConflictException,
  Injectable,
  type NestInterceptor,
  UseInterceptors,
  UsePipes,
} from '@nestjs/common';
import { IsInt, IsOptional, IsString, Min } from 'class-validator';
import { ElicitContext, McpError, Tool } from 'nest-mcp-kit';
import { timeout } from 'rxjs';
import { until } from '../support/until.js';
import type { SendOptions, Wire } from '../support/wire.js';
import type { Ledger } from './ledger.js';

export class Payment {
  @IsString() order!: string;
  @IsInt() @Min(1) amount!: number;
  /** How the handler should go wrong. */
  @IsOptional() @IsString() fault?: string;
}

const impatient: NestInterceptor = { intercept: (_context, next) => next.handle().pipe(timeout(50)) };

export function bankProviders(ledger: Ledger) {
  const slowPipe = {
    async transform(payment: Payment) {
      await ledger.write(payment.order, 'pipe');
      await ledger.write(payment.order, 'piped');
      return payment;
    },
  };

  async function move({ order, amount, fault }: Payment) {
    await ledger.write(order, 'move');
    if (fault) throw McpError.invalidParams(`Moved, then ${fault}.`);
    return { receipt: randomUUID(), order, amount };
  }

  /** Fails the first time that it is given an answer. */
  async function flakyQuestion({ order }: Payment) {
    await ledger.write(order, 'quote');
    if (ledger.of(order).length === 2) throw McpError.invalidParams('No quote.');
    return 'Sure?';
  }

  @Injectable()
  class Bank {
    @Tool({ name: 'refund', description: 'Unedited.', confirm: true })
    refund(payment: Payment) {
      return move(payment);
    }

    @Tool({ name: 'transfer', description: 'Unedited.', idempotencyKey: 'order' })
    transfer(payment: Payment) {
      return move(payment);
    }

    @Tool({ name: 'payout', description: 'Unedited.', idempotencyKey: 'order', confirm: true })
    payout(payment: Payment) {
      return move(payment);
    }

    @Tool({ name: 'flaky', description: 'Unedited.', idempotencyKey: 'order', confirm: flakyQuestion })
    flaky(payment: Payment) {
      return move(payment);
    }

    @Tool({ name: 'hurried', description: 'Unedited.', idempotencyKey: 'order' })
    @UseInterceptors(impatient)
    @UsePipes(slowPipe)
    hurried(payment: Payment) {
      return move(payment);
    }

    @Tool({ name: 'checkout', description: 'Asks, then takes two steps.' })
    async checkout({ order, fault }: Payment, ctx: ElicitContext) {
      if (!(await ctx.confirm('pay', `Pay for ${order}?`))) return 'Declined.';
      const receipt = await ctx.once('charge', async () => {
        await ledger.write(order, 'charge');
        if (fault === 'card') throw new ConflictException(`Card refused: ${randomUUID()}`);
        return randomUUID();
      });
      if (fault === 'handler' && !ledger.of(order).includes('throw')) {
        await ledger.write(order, 'throw');
        throw new ConflictException('The warehouse is busy.');
      }
      if (fault === 'disconnect' && !ledger.of(order).includes('left')) {
        await until(() => ctx.signal.aborted);
        await ledger.write(order, 'left');
      }
      await ctx.once('ship', () => ledger.write(order, 'ship'));
      return { receipt };
    }

    @Tool({ name: 'reserve', description: 'A step that may be repeated.', idempotencyKey: 'order' })
    reserve({ order }: Payment, ctx: ElicitContext) {
      return ctx.once('reserve', ({ idempotencyKey }) => ledger.write(order, `reserve ${idempotencyKey}`), {
        idempotent: true,
      });
    }

    @Tool({ name: 'notify', description: 'Asks twice, then commits.' })
    async notify({ order, fault }: Payment, ctx: ElicitContext) {
      ctx.onCommit(() => ledger.write(order, 'email'));
      ctx.onCommit(() => Promise.reject(new Error('This hook fails.')));
      ctx.onCommit(() => ledger.write(order, 'sms'));
      await ctx.confirm('first', 'First?');
      await ctx.confirm('second', 'Second?');
      if (fault === 'handler') throw new ConflictException('No.');
      return {
        receipt: randomUUID(),
        toJSON: fault === 'result' ? () => JSON.parse('{') as unknown : undefined,
      };
    }

    @Tool({ name: 'balance', description: 'Harmless.', annotations: { readOnlyHint: true } })
    async balance(_payment: Payment, ctx: ElicitContext) {
      return (await ctx.confirm('show', 'Show it?')) ? 'Shown.' : 'Hidden.';
    }

    @Tool({ name: 'plain', description: 'Needs no state.' })
    plain() {
      return 'Plain.';
    }
  }
  return [Bank];
}

type Reply = Awaited<ReturnType<Wire['send']>>;

/** One request, which can be sent any number of times to any instance. */
export class Request {
  constructor(
    readonly params: { name: string; arguments: Payment; requestState?: string; inputResponses?: object },
  ) {}

  static to(name: string, payment: Partial<Payment> = {}) {
    return new Request({ name, arguments: { order: randomUUID(), amount: 10, ...payment } });
  }

  get order() {
    return this.params.arguments.order;
  }

  send({ wire }: { wire: Wire }, options: SendOptions = {}) {
    return wire.send('tools/call', this.params, { capabilities: { elicitation: { form: {} } }, ...options });
  }

  with(payment: Partial<Payment>) {
    return Request.to(this.params.name, { ...this.params.arguments, ...payment });
  }

  /** The request that answers every question of `reply`. */
  answer(reply: Reply, action = 'accept') {
    if (!reply.result?.inputRequests) throw new Error(`Nothing was asked: ${JSON.stringify(reply)}`);
    const { inputRequests, requestState } = reply.result;
    const answers = Object.keys(inputRequests).map((key) => [key, { action, content: { confirm: true } }]);
    return new Request({ ...this.params, requestState, inputResponses: Object.fromEntries(answers) });
  }

  /** Sends this request, and gives the one that agrees. */
  async agreed(server: { wire: Wire }) {
    return this.answer(await this.send(server));
  }
}
