// The app that made the fixtures. Its names, questions and secret are part of them, so add to it and change nothing.
import { Controller, type ExecutionContext, Injectable, Param, Post } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Arg, ElicitContext, Resource, Tool, ToolError } from 'nest-mcp-kit';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { OldClient } from '../legacy/old-client.js';
import { rewriting } from '../routes/support.js';
import { startApp } from '../support/app.js';
import { TaskClient } from '../tasks/harness.js';

export const PRICES = 'shop://prices';
export const ORDER = { name: 'order', arguments: { item: 'book' } };
export const REFUND = { name: 'refund', arguments: { key: 'refund-1', amount: 7 } };

const HEADERS = { authorization: 'Bearer ann', 'x-tenant-id': 'acme' };

/** Has a value of each kind that memos and steps keep. */
export const quote = () => ({
  price: 12n,
  until: new Date(86_400_000),
  tags: new Set(['new']),
  stock: new Map([['paris', [1, Infinity, null, undefined]]]),
  signature: Buffer.from('ok'),
});

@Injectable()
class Shop {
  readonly effects: string[] = [];
  readonly quotes: unknown[] = [];

  private effect(name: string) {
    this.effects.push(name);
    return name;
  }

  @Tool({ name: 'order' })
  async order(@Arg('item') item: string, ctx: ElicitContext) {
    this.quotes.push(await ctx.memo('quote', () => (this.effect('quote'), quote())));
    const reserved = await ctx.once('reserve', () => this.effect(`reserve ${item}`));
    const coupon = await ctx
      .once('coupon', () => Promise.reject(new ToolError(this.effect('no coupon'))))
      .catch((error: Error) => error.message);
    if (!(await ctx.confirm('buy', 'Buy it?')) || !(await ctx.confirm('ship', 'Ship it?'))) return 'declined';
    return [reserved, coupon, await ctx.once('charge', () => this.effect(`charge ${item}`))].join(', ');
  }

  @Tool({ name: 'refund', idempotencyKey: 'key' })
  refund(@Arg('key') _key: string, @Arg('amount') amount: number) {
    return this.effect(`refund ${amount}`);
  }

  @Task()
  @Tool({ name: 'export' })
  export(@Arg('year') year: number, ctx: ElicitContext) {
    return this.effect(`export ${year} for ${(ctx.request!.user as { id: string }).id}`);
  }

  @Task({ resumable: true })
  @Tool({ name: 'migrate' })
  async migrate(ctx: ElicitContext) {
    const copied = await ctx.once('copy', () => this.effect('copy'));
    return (await ctx.confirm('switch', 'Switch over?')) ? `${copied}, ${this.effect('switch')}` : 'declined';
  }

  @Resource(PRICES)
  prices() {
    return '12';
  }
}

@Controller('parcels')
class Parcels {
  @Post(':id/send')
  @Task()
  @Tool({ name: 'send' })
  send(@Param('id') _id: string) {
    return 'sent';
  }
}

const signIn = {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user ??= {
      id: request.headers.authorization.slice(7),
      iss: 'https://id.example.com',
      azp: 'desk',
    };
    return true;
  },
};

export async function startShop(redisUrl: string, worker = true) {
  const app = await startApp({
    mcp: {
      name: 'shop',
      secret: 'the secret of the format fixtures',
      pageSize: 2,
      limits: { shutdownMs: 100 },
    },
    imports: [McpRedisModule.forRoot({ url: redisUrl }), McpTasksModule.forRoot({ worker })],
    controllers: [Parcels],
    configure: rewriting('/parcels', (text, _response, { originalUrl }) => `${text} by ${originalUrl}`),
    providers: [Shop, { provide: APP_GUARD, useValue: signIn }],
  });
  const tasks = new TaskClient(app, HEADERS);
  const { effects, quotes } = app.app.get(Shop);
  return { ...app, effects, quotes, tasks, wire: tasks.wire, oldClient: new OldClient(app.url, HEADERS) };
}

export type TestShop = Awaited<ReturnType<typeof startShop>>;
