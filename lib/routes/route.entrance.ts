import type { CallScope } from '../execution/call/call-scope.js';
import type { Call } from '../execution/call/call.js';
import type { Admission, Entrance, Entry, Visit } from '../execution/entry.interface.js';
import { presentFailure, toRefusal } from '../execution/failures.js';
import { McpError } from '../protocol/mcp.error.js';
import type { Result } from '../protocol/protocol.types.js';
import { invalidArguments } from './path-template.js';
import { type Arrival, CALLER_FACTS, localsOf, Probe, type ProbeTarget } from './probe/probe.js';
import { holdersOf, trackMarks } from './revisit/request-marks.js';
import { REFUSALS, refusalOf, silenceOf } from './probe/route-answer.js';
import type { Places, RouteArguments } from './route-arguments.js';
import type { RouteResponse } from './response/route-response.js';
import { RouteRevisit } from './revisit/route-revisit.js';
import type { RouteGate } from './probe/route.gate.js';

/** Takes a tool call through everything in front of its route, and gives the guards the route's own kind of request. */
export class RouteEntrance implements Entrance {
  private readonly revisits: RouteRevisit;

  constructor(
    private readonly args: RouteArguments,
    private readonly response: RouteResponse,
    private readonly gate: RouteGate,
    private readonly scope: CallScope,
  ) {
    this.revisits = new RouteRevisit(args, response, gate);
  }

  async enter(call: Call, proceed: () => Promise<Result>): Promise<Result> {
    if (!this.gate.type)
      throw McpError.refusal(403, 'This tool is a route, and can be called over HTTP only.');
    let target: ProbeTarget;
    try {
      target = this.args.spread(call.args);
    } catch (error) {
      return this.refuseArguments(error, call);
    }
    // Guards get the endpoint's response, and look there for what middleware has left in `locals`.
    const probe = new Probe(target, call.request, localsOf(call.exchange.response));
    const outcome = await this.gate.send(probe, call);
    if (outcome.kind === 'answered') return this.answered(probe, outcome.body, call);
    if (outcome.kind === 'dropped') throw silenceOf(probe, call);
    let status = 422;
    try {
      if (outcome.kind === 'astray')
        return await this.refuseArguments(invalidArguments('they would lead to another route'), call);
      const { resume, reply } = outcome;
      // Middleware that calls back from a shared connection may have lost the call's scope, or be in another's.
      const returned = await resume(() => this.scope.run(this.adopt(outcome, target, call), proceed));
      const result = this.response.visible(returned, call);
      status = this.response.statusOf(result);
      return reply ? await resume(() => this.response.send(result, probe, reply, call)) : result;
    } catch (error) {
      status = error instanceof McpError ? Math.max(error.status, 400) : 500;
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
    const marks = trackMarks(holdersOf(request, call.exchange.response));
    call.passage = () => ({ marks: marks(), keyHeaders: [] });
  }

  revisit(call: Call, visit: Visit): Promise<Admission | undefined> {
    return this.revisits.admit(call, visit);
  }

  private adopt({ request, reply }: Arrival, target: ProbeTarget, call: Call): Call {
    // Where no parser has read it, guards must still see what the method will get.
    if (target.body) request.body ??= target.body;
    if (request.body instanceof Uint8Array || typeof request.body === 'string')
      throw new Error(`${target.verb} ${target.path} reads a raw body, which a tool has not.`);
    const endpoint = call.request;
    const marks = reply && trackMarks(holdersOf(request, call.exchange.response));
    call.namedByRoute = CALLER_FACTS.some(
      (fact) => Reflect.get(request, fact) !== Reflect.get(endpoint, fact),
    );
    // A redactor may read what guards have put in an async-local store, which a task's reader would not have.
    call.inline = reply?.seesData;
    call.passage = () => ({
      filtered: reply !== undefined,
      marks: marks?.() ?? [],
      keyHeaders: Object.keys(endpoint.headers).filter((name) => /^(?!mcp-).*idempotenc/.test(name)),
    });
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

  private answered(probe: Probe, body: Buffer, call: Call): Result {
    // The audit should say whom the middleware refused.
    for (const fact of CALLER_FACTS)
      if (fact in probe.request) Reflect.set(call.request, fact, Reflect.get(probe.request, fact));
    const error = refusalOf(probe, body, call);
    if (REFUSALS.includes(error.getStatus())) throw toRefusal(error, call);
    return presentFailure(error, call);
  }
}
