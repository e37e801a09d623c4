import { setTimeout } from 'node:timers/promises';
import { type CanActivate, type ExecutionContext, Injectable, createParamDecorator } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Arg, ElicitContext, Tool } from 'nest-mcp-kit';
import { Task } from 'nest-mcp-kit/tasks';

const User = createParamDecorator((_, context) => context.switchToHttp().getRequest().user.sub);
const Order = () => Arg('order');
const Amount = () => Arg('amount');
const Key = () => Arg('key');

@Injectable()
class UserGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = { sub: /^Bearer (\w+)\./.exec(request.headers.authorization)![1] };
    return true;
  }
}

const question = (order: string, amount: number) => `Pay ${amount} for ${order}?`;

/** `tell` posts to the ledger, which answers with the order's present price. */
export function bankProviders(tell: (path: string, body: object) => Promise<number>) {
  const quote = (order: string) => tell('/price', { order });

  async function book(name: string, order: string, amount: number, user: string) {
    await tell('/effect', { name, order, amount, user });
    return `Paid ${amount} for ${order} by ${user}.`;
  }

  async function fulfil(
    ctx: ElicitContext,
    order: string,
    amount: number,
    user: string,
    pause: () => unknown,
  ) {
    const paid = await ctx.once('charge', () => book('charge', order, amount, user));
    ctx.onCommit(() => book('receipt', order, amount, user));
    await pause();
    await ctx.once('ship', () => book('ship', order, amount, user));
    return paid;
  }

  async function sell(ctx: ElicitContext, order: string, amount: number, user: string) {
    if (!(await ctx.confirm('pay', question(order, amount)))) return `Declined ${order}.`;
    return fulfil(ctx, order, amount, user, () => ctx.confirm('now', `Ship ${order} now?`));
  }

  @Injectable()
  class Bank {
    @Tool({ description: 'An unedited method.', confirm: question })
    refund(@Order() order: string, @Amount() amount: number, @Key() _key: string, @User() user: string) {
      return book('charge', order, amount, user);
    }

    @Tool({ description: 'An unedited method with a key.', confirm: question, idempotencyKey: 'key' })
    transfer(@Order() order: string, @Amount() amount: number, @Key() _key: string, @User() user: string) {
      return book('charge', order, amount, user);
    }

    @Tool({ description: 'Keeps its first price.' })
    async checkout(
      @Order() order: string,
      @Amount() _amount: number,
      @Key() _key: string,
      @User() user: string,
      ctx: ElicitContext,
    ) {
      return sell(ctx, order, await ctx.memo('price', () => quote(order)), user);
    }

    @Tool({ description: 'Keeps its first price, with a key.', idempotencyKey: 'key' })
    keyedCheckout(
      @Order() order: string,
      @Amount() amount: number,
      @Key() key: string,
      @User() user: string,
      ctx: ElicitContext,
    ) {
      return this.checkout(order, amount, key, user, ctx);
    }

    @Tool({ description: 'Looks its price up in every round.' })
    async trade(
      @Order() order: string,
      @Amount() _amount: number,
      @Key() _key: string,
      @User() user: string,
      ctx: ElicitContext,
    ) {
      return sell(ctx, order, await quote(order), user);
    }

    @Task()
    @Tool({ description: 'Fails with its worker.', idempotencyKey: 'key' })
    async settle(
      @Order() order: string,
      @Amount() amount: number,
      @Key() _key: string,
      @User() user: string,
    ) {
      await setTimeout(amount % 200);
      return book('charge', order, amount, user);
    }

    @Task({ resumable: true })
    @Tool({ description: 'Outlives its worker.', confirm: question })
    payOut(
      @Order() order: string,
      @Amount() amount: number,
      @Key() _key: string,
      @User() user: string,
      ctx: ElicitContext,
    ) {
      return fulfil(ctx, order, amount, user, () => setTimeout(amount % 400));
    }

    @Task({ resumable: true })
    @Tool({ description: 'Asks from its worker.', idempotencyKey: 'key' })
    invoice(
      @Order() order: string,
      @Amount() amount: number,
      @Key() key: string,
      @User() user: string,
      ctx: ElicitContext,
    ) {
      return this.checkout(order, amount, key, user, ctx);
    }
  }

  return [Bank, { provide: APP_GUARD, useClass: UserGuard }];
}
