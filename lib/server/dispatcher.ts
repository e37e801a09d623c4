import { Injectable } from '@nestjs/common';
import { CallScope } from '../execution/call-scope.js';
import type { Call } from '../execution/call.js';
import { toMcpError, toRefusal } from '../execution/failures.js';
import { HandlerFactory } from '../execution/handler.factory.js';
import type { Pipeline } from '../execution/pipeline.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { Result } from '../protocol/protocol.types.js';
import { Invoker } from './invoker.js';
import { MethodTable } from './method-table.js';

/** Takes every request of every transport through the app's enhancers, once, to its method. */
@Injectable()
export class Dispatcher {
  private endpoint!: Pipeline;

  constructor(
    private readonly methods: MethodTable,
    private readonly handlers: HandlerFactory,
    private readonly invoker: Invoker,
    private readonly scope: CallScope,
  ) {}

  async prepare(): Promise<void> {
    this.endpoint = await this.handlers.createEndpoint();
  }

  dispatch(call: Call): Promise<Result> {
    return this.scope.run(call, this.route);
  }

  private readonly route = (call: Call): Promise<Result> => {
    const route = this.methods.get(call.method);
    if (route && 'serve' in route) return this.serve(call, () => route.serve(call));
    try {
      if (!route) throw new McpError(ErrorCode.methodNotFound, `Unknown method: ${quote(call.method)}`);
      return this.invoker.invoke(call, route.locate(call.params));
    } catch (error) {
      // The guards come first, so that a stranger cannot probe for names.
      return this.serve(call, () => Promise.reject(toMcpError(error, call)));
    }
  };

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
