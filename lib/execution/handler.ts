import type { CanActivate } from '@nestjs/common';
import type { Declaration, Method } from '../discovery/declaration.js';
import type { ArgumentBinder } from './argument.binder.js';
import { CallExecutionContext } from './call.execution-context.js';
import type { Call } from './call.js';
import type { Dependency } from './nest-container.js';
import { type Pipeline, settle } from './pipeline.js';

export interface Outcome {
  /** What came out of the interceptors. */
  value: unknown;
  /** What the method itself returned. */
  returned: unknown;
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
    private readonly provider: Dependency<Record<string, Method>>,
    private readonly adopt?: (returned: unknown) => unknown,
  ) {
    this.label = declaration.label;
  }

  /** Everything after the guards. The arguments are in `call.request.body`. */
  async invoke(call: Call): Promise<Outcome> {
    let returned: unknown;
    const value = await this.pipeline.intercept(call, async () => {
      const parameters = await this.binder.bind(new CallExecutionContext(call, this.pipeline));
      const { provider } = this;
      const instance = (provider.scoped ? await provider.resolve(call) : provider.sample) as Record<
        string,
        Method
      >;
      returned = await settle(await (instance[this.declaration.key] as Method)(...parameters));
      if (this.adopt) returned = this.adopt(returned);
      return returned;
    });
    return { value, returned };
  }
}
