import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { createParamDecorator, Injectable, Logger, UseGuards } from '@nestjs/common';
import { Throttle } from '@nestjs/throttler';
import { Arg, McpContext, McpNotifier, Resource, Tool } from 'nest-mcp-kit';
import { Task } from 'nest-mcp-kit/tasks';

export const requestOf = (context) => context.switchToHttp().getRequest();
const User = createParamDecorator((_, context) => requestOf(context).user);

@Injectable()
export class Desk {
  constructor(private readonly notifier: McpNotifier) {}

  onApplicationShutdown(signal?: string) {
    console.log(`closed by ${signal ?? 'stdin'}`);
  }

  @Tool({ name: 'echo' }) async echo(@Arg('text') text: string) {
    return setTimeout(5, text);
  }

  @Tool({ name: 'noisy' }) noisy() {
    console.log('stray log');
    process.stdout.write('stray write\n');
    new Logger('Desk').log('logger line');
  }

  @Tool({ name: 'hold' }) async hold(ctx: McpContext) {
    ctx.progress(1);
    await once(ctx.signal, 'abort');
    ctx.progress(2);
    console.log('hold aborted');
    return 'too late';
  }

  /** Runs until the shutdown has begun. */
  @Tool({ name: 'outlast' }) async outlast(ctx: McpContext) {
    ctx.progress(1);
    await once(process, 'SIGTERM');
    return setTimeout(50, 'x'.repeat(1_000_000));
  }

  @Tool({ name: 'touch' }) async touch(@Arg('times') times: number) {
    for (let count = 0; count < times; count++) await this.notifier.resourceUpdated('desk://note');
    console.log(`touched ${times}`);
  }

  @Tool({ name: 'pay', confirm: 'Pay?' }) pay() {
    console.log('payment made');
    return 'paid';
  }

  @Task() @Tool({ name: 'double' }) double(@Arg('n') n: number) {
    return String(2 * n);
  }

  @Tool({ name: 'whoami' }) whoami(@User() user: any) {
    return JSON.stringify(user);
  }

  @Throttle({ default: { limit: 2, ttl: 600_000 } }) @Tool({ name: 'scarce' }) scarce() {
    return 'ok';
  }

  @UseGuards({ canActivate: (context) => requestOf(context).user?.role === 'admin' })
  @Tool({ name: 'audit' })
  audit() {
    return 'audited';
  }

  @Resource('desk://note') note() {
    return 'note';
  }
}
