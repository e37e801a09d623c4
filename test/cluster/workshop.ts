import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Arg, McpModule, Tool } from 'nest-mcp-kit';
import { McpRedisModule, type McpRedisOptions } from 'nest-mcp-kit/redis';
import { McpTasksModule, type McpTasksOptions, Task, TaskContext } from 'nest-mcp-kit/tasks';
import type { Ledger } from '../retries/ledger.js';
import { SECRET } from './fleet.js';

export interface WorkshopSettings {
  redis: McpRedisOptions;
  tasks?: McpTasksOptions;
  limits?: object;
}

@Injectable()
class TokenGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    const token = request.headers.authorization.slice('Bearer '.length);
    request.user = { sub: token.split('.')[0], accessToken: token };
    return true;
  }
}

/** The metadata of an app whose tasks note all that they do in the ledger. */
export function workshop(ledger: Ledger, { redis, tasks, limits }: WorkshopSettings) {
  async function work(order: string, ctx: TaskContext, ask = false) {
    const note = (event: string) => ledger.write(order, event);
    ctx.signal.addEventListener('abort', () => void ledger.write(`${order}-signal`, 'abort'));
    try {
      await note('enter');
      await ctx.once('charge', () => note('charge'));
      if (ask) await Promise.all([ctx.confirm('first', 'Sure?'), ctx.confirm('second', 'Really?')]);
      await note('between');
      await ctx.once('ship', () => note('ship'));
      ctx.onCommit(() => note('commit'));
      await note('return');
      return `Shipped ${order}`;
    } finally {
      await ledger.write(`${order}-exits`, 'exit');
    }
  }

  @Injectable()
  class Workshop {
    @Task()
    @Tool({ name: 'plain', description: 'Fails with its worker.' })
    plain(@Arg('order') order: string, @Arg('ask') ask: boolean, ctx: TaskContext) {
      return work(order, ctx, ask);
    }

    @Task({ resumable: true })
    @Tool({ name: 'resumable', description: 'Outlives its worker.' })
    resumable(@Arg('order') order: string, @Arg('ask') ask: boolean, ctx: TaskContext) {
      return work(order, ctx, ask);
    }

    @Task({ ttlMs: 3000 })
    @Tool({ name: 'brief', description: 'Expires soon.' })
    brief(@Arg('order') order: string, @Arg('ask') ask: boolean, ctx: TaskContext) {
      return work(order, ctx, ask);
    }

    @Task({ deferred: true })
    @Tool({ name: 'deferred', description: 'Asks, then becomes a task.' })
    async deferred(@Arg('order') order: string, ctx: TaskContext) {
      await ctx.once('reserve', () => ledger.write(order, 'reserve'));
      const sure = await ctx.confirm('first', 'Sure?');
      await ctx.start();
      await ledger.write(order, 'task');
      return `Sure: ${sure}`;
    }

    @Task({ resumable: true })
    @Tool({ name: 'poison', description: 'Kills its worker.' })
    async poison(@Arg('order') order: string, @Arg('ask') _ask: boolean) {
      await ledger.write(order, 'enter');
      process.kill(process.pid, 'SIGKILL');
    }
  }

  return {
    imports: [
      McpModule.forRoot({ name: 'workshop', version: '1.0.0', secret: SECRET, limits }),
      McpRedisModule.forRoot(redis),
      McpTasksModule.forRoot(tasks),
    ],
    providers: [Workshop, { provide: APP_GUARD, useClass: TokenGuard }],
  };
}
