import { randomUUID } from 'node:crypto';
import { ForbiddenException, HttpStatus } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { HostRequest } from '../config/mcp-options.interface.js';
import type { Call } from '../execution/call/call.js';
import { type Caller, evidenceOf, isSameCaller } from '../execution/call/caller.js';
import type { Visit } from '../execution/entry.interface.js';
import { clientFault, toRefusal } from '../execution/failures.js';
import type { Handler } from '../execution/handler.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import { type Arrival, Probe } from './probe.js';
import { holdersOf, restoreCaller, watchMarks } from './request-marks.js';
import { REFUSALS, refusalOf, silenceOf } from './route-answer.js';
import type { RouteArguments } from './route-arguments.js';
import { type RouteResponse, withheld } from './route-response.js';
import type { RouteGate } from './route.gate.js';

/** Such as 404 for what the task has deleted, or 429. From middleware that knows the caller, they are no verdict on them. */
const isAboutTheCall = (status: number): boolean =>
  status < 300 || (status >= 400 && status < 500 && status !== 401 && status !== 403);

const viewOf = (call: Call, fields: Partial<Call>): Call =>
  Object.assign(Object.create(call) as Call, fields);

/** Whether middleware has named the owner on a probe. The guards of `handler` may finish what it has begun. */
async function namesOwner(
  request: HostRequest,
  owner: Caller,
  call: Call,
  handler?: Handler,
): Promise<boolean> {
  const view = viewOf(call, { request, claims: undefined, contextId: undefined, gatherArgs: () => ({}) });
  return owner.named && isSameCaller(owner, view, handler);
}

function refuse(probe: Probe, body: Buffer, call: Call): never {
  const error = refusalOf(probe, body, call);
  const fault = clientFault(error);
  // Another 4xx, such as 404, would seem to be about the endpoint.
  throw toRefusal(
    fault && !REFUSALS.includes(fault.status) ? new ForbiddenException(fault.message) : error,
    call,
  );
}

/** Takes a later request about a call, such as a poll of its task, through the middleware that the call has passed. */
export class RouteRevisit {
  /** Credentials, and what each has been allowed to see. Every probe may cost the caller some of a rate limit. */
  private shown?: LRUCache<string, true>;

  constructor(
    private readonly args: RouteArguments,
    private readonly response: RouteResponse,
    private readonly gate: RouteGate,
  ) {}

  async admit(poll: Call, visit: Visit): Promise<{ result?: Result } | undefined> {
    const { entry, passage, news } = visit;
    // Matching headers show who sent them, but not that they are still good.
    const owner = { ...visit.caller, evidence: undefined };
    const known = await isSameCaller(owner, poll, entry.handler);
    if (!known && !passage.named) return undefined;
    await visit.authorize();

    const call = viewOf(poll, { entry });
    const result = visit.result && this.response.visible(visit.result, call);
    const filtered = passage.filtered && result !== undefined && this.response.hasBody(result);
    const signedIn = known && owner.named;
    const evidence = evidenceOf(call);
    const key = evidence && news && `${evidence} ${news}`;
    const needless = (known && !evidence) || (signedIn && visit.routine) || (key && this.shown?.has(key));
    if (needless && !filtered) return { result };

    const stored = await visit.load();
    const probe = this.probeFor(call, stored.args, passage.keyHeaders);
    const outcome = await this.gate.send(probe, call);
    try {
      if (outcome.kind === 'answered') {
        const status = probe.response.statusCode;
        const named = signedIn || (await namesOwner(probe.request, owner, call));
        // Whoever else holds the id learns at most that they have to sign in, or to wait.
        const mayBeOwner =
          evidence && (evidence === visit.caller.evidence || status === 401 || status >= 429);
        if (!named && !known && !mayBeOwner) return undefined;
        if (!named || !isAboutTheCall(status) || (filtered && status === 429))
          refuse(probe, outcome.body, call);
        if (filtered)
          return {
            result: withheld(result, `Middleware now answers ${status}, so it cannot see the result.`, call),
          };
      } else if (outcome.kind === 'arrived') {
        const { request, resume } = outcome;
        if (!known && !(await resume(() => namesOwner(request, owner, call, entry.handler))))
          return undefined;
        if (result)
          return { result: await this.send(result, probe, outcome, call, stored.request, passage.marks) };
      } else throw silenceOf(probe, call);
      if (key) (this.shown ??= new LRUCache({ max: 10_000, ttl: 60_000 })).set(key, true);
      return { result };
    } finally {
      // Neither a success to be billed or recorded, nor a failure.
      probe.end(HttpStatus.NOT_MODIFIED);
    }
  }

  private probeFor(call: Call, args: JsonObject, keyHeaders: string[]): Probe {
    const target = this.args.spread(args);
    // With the call's own key, idempotency middleware would answer before the others had looked.
    const keys = Object.fromEntries(keyHeaders.map((name) => [name, randomUUID()]));
    const probe = new Probe({ ...target, headers: { ...target.headers, ...keys } }, call.request);
    // The global guards have run, and may have replaced the claims that middleware expects.
    if (call.claims) Reflect.set(probe.request, 'user', { ...call.claims });
    return probe;
  }

  /** Guards and interceptors are not run again, so middleware must not depend on more of their work than was stored. */
  private async send(
    result: Result,
    probe: Probe,
    { request, reply, resume }: Arrival,
    call: Call,
    stored: object,
    marks: string[],
  ): Promise<Result> {
    if (!reply) return result;
    restoreCaller(request, stored);
    let missed: string | undefined;
    const stopWatching = watchMarks(holdersOf(request, probe.response), marks, (mark) => {
      if (!probe.response.writableEnded) missed = mark;
    });
    const sent = await resume(() => this.response.send(result, probe, reply, call)).finally(stopWatching);
    if (!missed) return sent;
    const problem = `Middleware reads ${missed} to send the response, and a task does not keep it. Set it in middleware.`;
    return withheld(result, problem, call);
  }
}
