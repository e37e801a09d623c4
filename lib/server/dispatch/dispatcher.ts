import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { CallScope } from '../../execution/call/call-scope.js';
import type { Call } from '../../execution/call/call.js';
import { toMcpError, toRefusal } from '../../execution/failures.js';
import { HandlerFactory } from '../../execution/handler.factory.js';
import type { Pipeline } from '../../execution/enhancers/pipeline.js';
import type { Result } from '../../protocol/protocol.types.js';
import { unavailable } from '../../protocol/unavailable.js';
import { Extensions } from '../extensions/extensions.js';
import { Invoker } from './invoker.js';
import { MethodTable, type MethodRoute, unknownMethod } from './method-table.js';

/** Takes every request of every transport through the app's enhancers, once, to its method. */
@Injectable()
export class Dispatcher {
  /** What enhancers are aimed at for a request that names no handler. */
  endpoint!: Pipeline;
  private work!: (call: Call) => Promise<Result>;
  private inFlight = 0;
  private draining = false;

  constructor(
    private readonly methods: MethodTable,
    private readonly handlers: HandlerFactory,
    private readonly invoker: Invoker,
    private readonly extensions: Extensions,
    private readonly scope: CallScope,
  ) {}

  async prepare(): Promise<void> {
    this.work = this.extensions.wrap('aroundRequest', (call) =>
      this.follow(call, this.methods.get(call.method)),
    );
    this.invoker.prepare();
    this.endpoint = await this.handlers.createEndpoint();
  }

  /** `route` serves a method that is not in the table, behind the same enhancers. */
  async dispatch(call: Call, route?: MethodRoute): Promise<Result> {
    if (this.draining) throw unavailable('This instance is shutting down. Send the request again.');
    const work = route ? this.extensions.wrap('aroundRequest', () => this.follow(call, route)) : this.work;
    this.inFlight++;
    try {
      const result = await this.scope.run(call, work);
      if (call.heldUntil) await call.heldUntil;
      return result;
    } finally {
      this.inFlight--;
      call.release?.();
    }
  }

  /** Refuses new requests, and waits for the others to finish. */
  async drain(timeoutMs: number): Promise<void> {
    this.draining = true;
    const deadline = Date.now() + timeoutMs;
    while (this.inFlight > 0 && Date.now() < deadline) await setTimeout(10);
  }

  private follow(call: Call, route: MethodRoute | undefined): Promise<Result> {
    if (route && 'serve' in route) return this.serve(call, () => route.serve(call));
    try {
      if (!route) throw unknownMethod(call.method);
      return this.invoker.invoke(call, route.locate(call.params));
    } catch (error) {
      // The guards come first, so that a stranger cannot probe for names.
      return this.serve(call, () => Promise.reject(toMcpError(error, call)));
    }
  }

  /** Interceptors see the protocol's own results but cannot change them. */
  private async serve(call: Call, work: () => Result | Promise<Result>): Promise<Result> {
    call.request.body = {};
    await this.endpoint.authorize(call);
    let result: Promise<Result> | undefined;
    const run = async (): Promise<Result> => work();
    try {
      await this.endpoint.intercept(call, () => (result = run()).then(() => undefined));
    } catch (error) {
      await result;
      throw toRefusal(error, call);
    }
    if (!result)
      throw new Error('An interceptor answered in place of the MCP endpoint. List it in "skipInterceptors".');
    return result;
  }
}
