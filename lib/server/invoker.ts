import { Injectable } from '@nestjs/common';
import { Rounds } from '../elicitation/rounds.js';
import { CallExecutionContext } from '../execution/call.execution-context.js';
import type { Call } from '../execution/call.js';
import type { Entry, Invocation } from '../execution/entry.interface.js';
import { presentFailure } from '../execution/failures.js';
import type { Result } from '../protocol/protocol.types.js';
import { Extensions } from './extensions.js';

/** Interceptors, validation, the method, and its result. */
export async function execute(call: Call): Promise<Result> {
  const entry = call.entry as Entry;
  return entry.present(await entry.handler.invoke(call), call);
}

/** Takes a request that names a handler through the guards to that handler. */
@Injectable()
export class Invoker {
  private executeTool = execute;

  constructor(
    private readonly rounds: Rounds,
    private readonly extensions: Extensions,
  ) {}

  prepare(): void {
    this.executeTool = this.extensions.wrap('aroundToolCall', execute);
  }

  invoke(call: Call, { entry, args, result }: Invocation): Promise<Result> {
    call.entry = entry;
    // Repaired before the guards, so that they judge the values that the handler will get.
    call.request.body = call.args = entry.handler.binder.input.repair(args);
    return entry.entrance
      ? entry.entrance.enter(call, () => this.proceed(call, entry))
      : this.proceed(call, entry, result);
  }

  private async proceed(call: Call, entry: Entry, result?: Result): Promise<Result> {
    const { handler, policy, subject } = entry;
    for (const extension of this.extensions.all) {
      if (!extension.authorize) continue;
      await extension.authorize(call);
      if (!subject) continue;
      // An extension may know a prompt by its name, which its completer does not have.
      call.entry = subject;
      await extension.authorize(call);
      call.entry = entry;
    }
    await handler.pipeline.authorize(call);
    void call.exchange.guard?.canActivate(new CallExecutionContext(call, handler.pipeline));
    if (result) return result;
    if (policy)
      return this.rounds.run(call, policy, call.method === 'tools/call' ? this.executeTool : execute);
    return execute(call).catch((error: unknown) => presentFailure(error, call));
  }
}
