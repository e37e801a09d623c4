import { HttpException } from '@nestjs/common';
import type { HostRequest } from '../config/mcp-options.interface.js';
import type { CallScope } from '../execution/call/call-scope.js';
import type { Call } from '../execution/call/call.js';
import type { Entrance, Entry } from '../execution/entry.interface.js';
import { presentFailure, toRefusal } from '../execution/failures.js';
import { McpError } from '../protocol/mcp.error.js';
import type { Result } from '../protocol/protocol.types.js';
import { invalidArguments } from './path-template.js';
import { CALLER_FACTS, Probe, type ProbeOutcome, type ProbeTarget } from './probe.js';
import { throughMiddleware } from './result-middleware.js';
import type { Places, RouteArguments } from './route-arguments.js';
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

/** What middleware sees as the end of its request. A question or a task has not been carried out yet. */
const statusOf = ({ isError, resultType = 'complete' }: Result): number =>
  isError ? 422 : resultType === 'complete' ? 200 : 202;

/** Takes a tool call through everything in front of its route, and gives the guards the route's own kind of request. */
export class RouteEntrance implements Entrance {
  constructor(
    private readonly args: RouteArguments,
    private readonly gate: RouteGate,
    private readonly scope: CallScope,
  ) {}

  async enter(call: Call, proceed: () => Promise<Result>): Promise<Result> {
    if (!this.gate.type)
      throw McpError.refusal(403, 'This tool is a route, and can be called over HTTP only.');
    let target: ProbeTarget;
    try {
      target = this.args.spread(call.args);
    } catch (error) {
      return this.refuseArguments(error, call);
    }
    const probe = new Probe(target, call.request);
    const outcome = await this.send(probe, call);
    if (outcome.kind === 'answered') return this.answered(probe, outcome.text, call);
    if (outcome.kind === 'dropped') {
      if (call.signal.aborted) return presentFailure(call.signal.reason, call);
      throw toRefusal(
        new Error(`Middleware of ${target.verb} ${target.path} neither answered nor called next().`),
        call,
      );
    }
    let status = 500;
    try {
      call.inline = outcome.kind === 'arrived' && outcome.reply !== undefined;
      const result =
        outcome.kind === 'astray'
          ? await this.refuseArguments(invalidArguments('they would lead to another route'), call)
          : // Middleware that calls back from a shared connection may have lost the call's scope, or be in another's.
            await outcome.resume(() => this.scope.run(this.adopt(outcome.request, target, call), proceed));
      status = statusOf(result);
      if (status !== 200 || outcome.kind !== 'arrived') return result;
      const { reply } = outcome;
      return reply ? await outcome.resume(() => throughMiddleware(result, probe, reply, call)) : result;
    } catch (error) {
      if (error instanceof McpError) status = Math.max(error.status, 400);
      throw error;
    } finally {
      probe.end(status);
    }
  }

  restore(call: Call): void {
    const { verb: method, url, path } = this.args.spread(call.args);
    const place = { method, url, originalUrl: url, path: url.split('?')[0], route: { path } };
    const request = Object.assign(call.request, place, this.args.split(call.args));
    call.gatherArgs = () => this.args.gather(request, call.args);
  }

  private async send(probe: Probe, call: Call): Promise<ProbeOutcome> {
    // Guards get the endpoint's response, and look there for what Express middleware has left in `locals`.
    Reflect.set(probe.response, 'locals', Reflect.get(call.exchange.response as object, 'locals'));
    const drop = (): void => probe.drop();
    const timer = setTimeout(drop, call.server.limits.middlewareMs).unref();
    call.signal.addEventListener('abort', drop);
    try {
      if (call.signal.aborted) drop();
      else this.gate.send(probe);
      return await probe.outcome;
    } finally {
      clearTimeout(timer);
      call.signal.removeEventListener('abort', drop);
    }
  }

  private adopt(request: HostRequest, target: ProbeTarget, call: Call): Call {
    // Where no parser has read it, guards must still see what the method will get.
    if (target.body) request.body ??= target.body;
    if (request.body instanceof Uint8Array || typeof request.body === 'string')
      throw new Error(`${target.verb} ${target.path} reads a raw body, which a tool has not.`);
    const endpoint = call.request;
    call.namedByRoute = CALLER_FACTS.some(
      (fact) => Reflect.get(request, fact) !== Reflect.get(endpoint, fact),
    );
    call.request = request;
    call.contextId = undefined;
    call.gatherArgs = () => this.args.gather(request as Places, call.args);
    return call;
  }

  /** A caller whom the global guards refuse learns nothing. The route's own guards have no request to judge. */
  private async refuseArguments(error: unknown, call: Call): Promise<Result> {
    const { pipeline, ownGuards } = (call.entry as Entry).handler;
    await pipeline.authorize(call, pipeline.guards.slice(0, pipeline.guards.length - ownGuards.length));
    return presentFailure(error, call);
  }

  private answered({ request, response }: Probe, text: string, call: Call): Result {
    // The audit should say whom the middleware refused.
    for (const fact of CALLER_FACTS)
      if (fact in request) Reflect.set(call.request, fact, Reflect.get(request, fact));
    const status = response.statusCode;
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
