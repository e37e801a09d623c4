import type { CanActivate } from '@nestjs/common';
import { isObservable } from 'rxjs';
import type { Declaration, Method } from '../discovery/declaration.js';
import type { ArgumentBinder } from './binding/argument.binder.js';
import { CallExecutionContext } from './enhancers/call.execution-context.js';
import type { Call } from './call/call.js';
import { collectStream, isStream } from './collect-stream.js';
import { type Pipeline, settle } from './enhancers/pipeline.js';
import type { Dependency } from './nest/dependency.js';
import { Reruns } from './reruns.js';

export interface Outcome {
  /** What came out of the interceptors. */
  value: unknown;
  /** What the method itself returned. */
  returned: unknown;
}

type Instance = Record<string, Method>;

export type Gate = (call: Call, parameters: unknown[]) => Promise<void>;

export interface HandlerHooks {
  /** Runs between validation and the method, and throws to keep the method from running. */
  gate?: Gate;
  /** Converts what the method returned, before interceptors see it. */
  adopt?: (returned: unknown, call: Call) => unknown;
}

/** One decorated method, ready to be called through its enhancers. */
export class Handler {
  readonly label: string;

  constructor(
    readonly declaration: Declaration,
    readonly pipeline: Pipeline,
    /** The guards of its class and method alone. */
    readonly ownGuards: readonly Dependency<CanActivate>[],
    readonly binder: ArgumentBinder,
    private readonly provider: Dependency<Instance>,
    private readonly hooks: HandlerHooks,
  ) {
    this.label = declaration.label;
  }

  /** Everything that stands between the interceptors and the method. Gives the method's parameters. */
  admit(call: Call): Promise<unknown[]> {
    const { gate } = this.hooks;
    const bound = this.binder.bind(new CallExecutionContext(call, this.pipeline));
    return gate ? bound.then((parameters) => gate(call, parameters).then(() => parameters)) : bound;
  }

  /** Everything after the guards. */
  async invoke(call: Call): Promise<Outcome> {
    let returned: unknown;
    let first: Promise<unknown> | undefined;
    const work = async (run: number): Promise<unknown> => {
      const parameters = await this.admit(call);
      const { provider, hooks } = this;
      const instance = (provider.scoped ? await provider.resolve(call) : provider.sample) as Instance;
      if (call.barred) throw new Error('The call has ended, so its method was not run.');
      const attempt = { run, succeeded: false };
      call.attempt = attempt;
      returned = await (instance[this.declaration.key] as Method)(...parameters);
      if (isObservable(returned)) returned = await settle(returned);
      else if (isStream(returned)) returned = await collectStream(returned, call);
      attempt.succeeded = true;
      if (hooks.adopt) returned = hooks.adopt(returned, call);
      return returned;
    };
    try {
      const value = await this.pipeline.intercept(call, () =>
        first ? (call.reruns ??= new Reruns(first)).start(work) : (first = work(0)),
      );
      return { value, returned };
    } finally {
      call.reruns?.end();
    }
  }
}
