import { BadRequestException, Injectable } from '@nestjs/common';
import { Rounds } from '../../elicitation/rounds/rounds.js';
import { CallExecutionContext } from '../../execution/enhancers/call.execution-context.js';
import type { Call } from '../../execution/call/call.js';
import type { Entry, Invocation } from '../../execution/entry.interface.js';
import { presentFailure } from '../../execution/failures.js';
import type { Result } from '../../protocol/protocol.types.js';
import { describeIssues, roundingIssue } from '../../schema/issues.js';
import type { McpExtensionHooks } from '../extensions/extension.decorator.js';
import { Extensions } from '../extensions/extensions.js';

/** Interceptors, validation, the method, and its result. */
export async function execute(call: Call): Promise<Result> {
  const entry = call.entry as Entry;
  return entry.present(await entry.handler.invoke(call), call);
}

/** Takes a request that names a handler through the guards to that handler. */
@Injectable()
export class Invoker {
  private executeTool = execute;
  private authorizers: McpExtensionHooks[] = [];

  constructor(
    private readonly rounds: Rounds,
    private readonly extensions: Extensions,
  ) {}

  prepare(): void {
    this.executeTool = this.extensions.wrap('aroundToolCall', execute);
    this.authorizers = this.extensions.all.filter((extension) => extension.authorize !== undefined);
  }

  invoke(call: Call, { entry, args, result }: Invocation): Promise<Result> {
    call.entry = entry;
    // Repaired before the guards, so that they judge the values that the handler will get.
    call.request.body = call.args = entry.handler.binder.input.repair(args);
    const enter = (): Promise<Result> =>
      entry.entrance
        ? entry.entrance.enter(call, () => this.proceed(call, entry))
        : this.proceed(call, entry, result);
    return this.authorizers.length > 0 ? this.askExtensions(call, entry).then(enter) : enter();
  }

  private async askExtensions(call: Call, entry: Entry): Promise<void> {
    for (const extension of this.authorizers) {
      await extension.authorize?.(call);
      if (!entry.subject) continue;
      // An extension may know a prompt by its name, which its completer does not have.
      call.entry = entry.subject;
      await extension.authorize?.(call);
      call.entry = entry;
    }
  }

  private async proceed(call: Call, { handler, policy }: Entry, result?: Result): Promise<Result> {
    await handler.pipeline.authorize(call);
    void call.exchange.guard?.canActivate(new CallExecutionContext(call, handler.pipeline));
    if (result) return result;
    // Before an idempotency key or an interceptor's cache could take it for another number.
    if (call.rounded) {
      const issues = describeIssues([roundingIssue(call.rounded)]);
      return presentFailure(new BadRequestException(`Invalid arguments:\n${issues}`), call);
    }
    if (policy)
      return this.rounds.run(call, policy, call.method === 'tools/call' ? this.executeTool : execute);
    return execute(call).catch((error: unknown) => presentFailure(error, call));
  }
}
