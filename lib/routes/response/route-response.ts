import { HttpStatus } from '@nestjs/common';
import type { Call } from '../../execution/call/call.js';
import { conceal } from '../../execution/failures.js';
import { withinLimit } from '../../execution/payload.js';
import { inTime } from '../../execution/store-deadline.js';
import type { Result } from '../../protocol/protocol.types.js';
import type { JsonSchema } from '../../schema/schema.types.js';
import { UNPRESENTABLE } from '../../tools/adoption.js';
import { DONE, toolError } from '../../tools/tool.entry.js';
import { textOf } from '../path-template.js';
import type { Probe } from '../probe/probe.js';
import type { Reply } from '../probe/reply.js';
import { bodyOf, textResult } from './result-body.js';
import type { RouteAddress } from '../route-address.js';

const isComplete = ({ resultType = 'complete' }: Result): boolean => resultType === 'complete';

export const withheld = ({ isError }: Result, cause: unknown, call: Call): Result =>
  toolError(
    conceal(cause, call, isError ? 'The tool failed, and its error could not be returned.' : UNPRESENTABLE),
  );

/** Treats a tool's result as the route's response, so that what REST hides stays hidden. */
export class RouteResponse {
  constructor(private readonly address: RouteAddress) {}

  /** What middleware sees as the end of its request. A question or a task has not been carried out yet. */
  statusOf(result: Result): number {
    if (result.isError) return HttpStatus.UNPROCESSABLE_ENTITY;
    return isComplete(result) ? this.address.status : HttpStatus.ACCEPTED;
  }

  /** A route with status 204 sends nothing, whatever its method returns. */
  visible(result: Result, { entry }: Call): Result {
    if (this.statusOf(result) !== 204 || entry?.definition.outputSchema) return result;
    return { ...result, ...textResult(DONE), structuredContent: undefined };
  }

  /** Whether there is anything in it for middleware to change. */
  hasBody(result: Result): boolean {
    return isComplete(result) && bodyOf(result) !== undefined;
  }

  /** Gives the result as the route's middleware has left it. */
  async send(result: Result, probe: Probe, reply: Reply, call: Call): Promise<Result> {
    const body = isComplete(result) && bodyOf(result, call.entry?.definition.outputSchema as JsonSchema);
    if (!body) return result;
    const { response } = probe;
    const { value, type } = body;
    // Taken first, since middleware may change the value in place.
    const sent = Buffer.from(value instanceof Buffer ? value : textOf(value));
    // With 204, Node would drop the body that `output` has asked for.
    const status = this.statusOf(result) === 204 ? HttpStatus.OK : this.statusOf(result);
    try {
      response.statusCode = status;
      if (type) response.setHeader('Content-Type', type);
      if (!result.isError)
        for (const { name, value } of this.address.responseHeaders) response.setHeader(name, value);
      const outcome = await inTime(probe.pass(value, reply), call.server.limits.middlewareMs, 'Middleware');
      if (outcome.kind !== 'answered' || response.statusCode > Math.max(status, 299))
        throw new Error("Middleware did not let the route's response through.");
      if (outcome.body.equals(sent)) return result;
      if (response.hasHeader('Content-Encoding') || response.hasHeader('Transfer-Encoding'))
        throw new Error("Middleware encoded the route's response, although its request accepts no encoding.");
      withinLimit(outcome.body.toString(), call);
      return { ...result, ...body.read(outcome.body) };
    } catch (error) {
      return withheld(result, error, call);
    }
  }
}
