import { HttpException } from '@nestjs/common';
import type { HostRequest } from '../config/mcp-options.interface.js';
import type { Call } from '../execution/call.js';
import type { Entrance, Entry } from '../execution/entry.interface.js';
import { presentFailure, toRefusal } from '../execution/failures.js';
import { McpError } from '../protocol/mcp.error.js';
import type { Result } from '../protocol/protocol.types.js';
import { ToolError } from '../tools/tool.error.js';
import { Probe, type ProbeOutcome, type ProbeTarget } from './probe.js';
import type { RouteArguments } from './route-arguments.js';
import type { RouteGate } from './route.gate.js';

const REFUSALS = [401, 403, 429];
const PASSED_HEADERS = ['WWW-Authenticate', 'Retry-After'];

function messageOf(text: string, status: number): string | object {
  try {
    return JSON.parse(text) as object;
  } catch {
    return `The route answered with status ${status}.`;
  }
}

/** Takes a tool call through everything in front of its route, and gives the guards the route's own kind of request. */
export class RouteEntrance implements Entrance {
  constructor(
    private readonly args: RouteArguments,
    private readonly gate: RouteGate,
  ) {}

  async enter(call: Call, proceed: () => Promise<Result>): Promise<Result> {
    let target: ProbeTarget;
    try {
      target = this.args.spread(call.args);
    } catch (error) {
      return this.refuseArguments(error, call);
    }
    const probe = new Probe(target, call.request);
    const outcome = await this.gate.send(probe);
    if (!('request' in outcome)) return this.stopped(outcome, call);
    call.request = outcome.request;
    call.contextId = undefined;
    call.gatherArgs = () =>
      this.args.gather(outcome.request as HostRequest & { body?: never }, call.args, target);
    try {
      return await outcome.resume(proceed);
    } finally {
      // Middleware that waits for the end of the request, to log it or to release something, gets it.
      probe.response.end();
    }
  }

  /** Only a caller who is signed in learns what the tool takes. */
  private async refuseArguments(error: unknown, call: Call): Promise<Result> {
    await (call.entry as Entry).handler.pipeline.authorize(call).catch((refusal: McpError) => {
      if (refusal.status === 401 || refusal.status === 429) throw refusal;
    });
    return presentFailure(error, call);
  }

  private stopped(
    { status, response, text = '' }: Exclude<ProbeOutcome, { request: unknown }>,
    call: Call,
  ): Result {
    if (!response)
      return presentFailure(new ToolError('Invalid arguments: they would lead to another route.'), call);
    for (const name of PASSED_HEADERS) {
      const value = response.getHeader(name);
      if (value !== undefined) call.exchange.setHeader?.(name, String(value));
    }
    // Such as a redirect to a login page.
    if (status < 400)
      throw McpError.refusal(403, `Middleware answered in place of the route, with status ${status}.`);
    const error = new HttpException(messageOf(text, status), status);
    if (REFUSALS.includes(status)) throw toRefusal(error, call);
    return presentFailure(error, call);
  }
}
