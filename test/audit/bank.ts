import { once } from 'node:events';
import {
  type ExecutionContext,
  ForbiddenException,
  Injectable,
  UnauthorizedException,
  UseGuards,
} from '@nestjs/common';
import { IsInt, IsOptional, IsString } from 'class-validator';
import {
  Arg,
  ElicitContext,
  type McpAuditEvent,
  McpAuditor,
  McpContext,
  McpError,
  McpExtension,
  Prompt,
  Resource,
  Tool,
} from 'nest-mcp-kit';
import { Task, TaskContext } from 'nest-mcp-kit/tasks';
import { until } from '../support/until.js';

export const TOKEN = 'alice.a-token-that-must-never-be-recorded';
export const SIGNED_IN = { authorization: `Bearer ${TOKEN}` };

export class SignIn {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    if (request.headers.authorization !== SIGNED_IN.authorization) throw new UnauthorizedException();
    request.user = { sub: 'alice', tid: 'acme', client_id: 'desk', token: TOKEN };
    return true;
  }
}

/** Refuses as an authorization extension does. */
@McpExtension('com.example/gate', { settings: false })
export class Gate {
  aroundRequest(call, next) {
    if (call.request.headers['x-gate'] === 'token') throw McpError.refusal(401, 'No token.');
    return next();
  }

  authorize(call) {
    if (call.request.headers['x-gate'] === 'scope') throw McpError.refusal(403, 'No scope.');
  }
}

class PayDto {
  @IsInt() amount!: number;
  @IsOptional() @IsString() password?: string;
  @IsOptional() @IsString() note?: string;
}

@Injectable()
export class Bank {
  @Tool({ name: 'pay', description: 'Pays' })
  pay({ amount }: PayDto) {
    return { paid: amount, accessToken: 'issued-just-now' };
  }

  @Tool({ name: 'refund', description: 'Refunds', confirm: true })
  refund({ amount }: PayDto) {
    return { refunded: amount };
  }

  @UseGuards({ canActivate: () => false })
  @Tool({ name: 'close', description: 'Is guarded' })
  close() {}

  @Tool({ name: 'foreign', description: 'Checks ownership itself' })
  foreign() {
    throw new ForbiddenException();
  }

  @Tool({ name: 'crash', description: 'Fails' })
  crash() {
    throw new Error('The database is down.');
  }

  @Tool({ name: 'wait', description: 'Runs until its client leaves' })
  async wait(ctx: McpContext) {
    ctx.progress(1);
    await once(ctx.signal, 'abort');
    ctx.signal.throwIfAborted();
  }

  @Resource('accounts://{id}')
  account(@Arg('id') id: string) {
    return id;
  }

  @Prompt({ name: 'greet', description: 'Greets' })
  greet() {
    return 'Hello';
  }
}

@Injectable()
export class Batches {
  @Task()
  @Tool({ name: 'settle', description: 'Asks, then settles' })
  async settle(ctx: ElicitContext) {
    return { settled: await ctx.confirm('sure', 'Settle?') };
  }

  @Task()
  @Tool({ name: 'broken', description: 'Fails' })
  broken() {
    throw new Error('The database is down.');
  }

  @Task()
  @Tool({ name: 'endless', description: 'Runs until it is stopped' })
  async endless(ctx: TaskContext) {
    ctx.progress(1, 2, 'running');
    await once(ctx.signal, 'abort');
    ctx.signal.throwIfAborted();
  }
}

export class Recorder extends McpAuditor {
  readonly events: McpAuditEvent[] = [];
  readonly provider = { provide: McpAuditor, useValue: this };

  constructor(override readonly capture = {}) {
    super();
  }

  record(event: McpAuditEvent) {
    this.events.push(event);
  }

  take = () => this.events.splice(0);

  /** Waits for a task's events, polls left out. */
  ofTask(taskId: string, count: number) {
    const find = () => this.events.filter((event) => event.taskId === taskId && event.method !== 'tasks/get');
    return until(() => (find().length >= count ? find() : undefined));
  }
}
