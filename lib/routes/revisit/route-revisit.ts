import { randomUUID } from 'node:crypto';
import { ForbiddenException, HttpStatus } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Call } from '../../execution/call/call.js';
import type { Admission, Visit } from '../../execution/entry.interface.js';
import { clientFault, toRefusal } from '../../execution/failures.js';
import type { JsonObject, Result } from '../../protocol/protocol.types.js';
import { lazy } from '../../schema/values.js';
import { localsOf, Probe } from '../probe/probe.js';
import { REFUSALS, refusalOf, silenceOf } from '../probe/route-answer.js';
import type { RouteGate } from '../probe/route.gate.js';
import { type RouteResponse, withheld } from '../response/route-response.js';
import type { RouteArguments } from '../route-arguments.js';
import { sendStored } from './stored-result.js';
import { Visitor } from './visitor.js';

/** Any other status, such as 404 for what the task has deleted, or 429, is no verdict on the caller. */
const isVerdict = (status: number): boolean =>
  status === 401 || status === 403 || (status >= 300 && status < 400) || status >= 500;

function refuse(probe: Probe, body: Buffer, call: Call): never {
  const error = refusalOf(probe, body, call);
  const fault = clientFault(error);
  // Another 4xx, such as 404, would seem to be about the endpoint.
  throw toRefusal(
    fault && !REFUSALS.includes(fault.status) ? new ForbiddenException(fault.message) : error,
    call,
  );
}

/**
 * Takes a later request about a call, such as a poll of its task, through the middleware that the call has passed.
 * `admit` follows the first table under "Tasks" in docs/routes.md, and `judgeAnswer` the second.
 */
export class RouteRevisit {
  /** Who has been allowed to see what. Every probe may cost the caller some of a rate limit. */
  private readonly shown = lazy(() => new LRUCache<string, true>({ max: 10_000, ttl: 60_000 }));

  constructor(
    private readonly args: RouteArguments,
    private readonly response: RouteResponse,
    private readonly gate: RouteGate,
  ) {}

  async admit(call: Call, sent: Visit): Promise<Admission | undefined> {
    const visitor = await Visitor.of(call, sent);
    const visit = { ...sent, result: sent.result && this.response.visible(sent.result, visitor.call) };
    const { poll, result } = visit;

    // An owner with no credential has nothing that could have been revoked.
    if (visitor.standing !== 'unknown' && !visitor.hasCredential)
      return this.mayBeChanged(result, visit) ? this.check(visitor, visit) : { result };
    // Reading the result, answering, cancelling.
    if (!poll) return this.check(visitor, visit);
    if (poll.isProgress && visitor.standing === 'named owner') return {};
    return this.checkOnce(poll.news, visitor, visit);
  }

  private mayBeChanged(result: Result | undefined, { passage }: Visit): result is Result {
    return Boolean(passage.filtered && result && this.response.hasBody(result));
  }

  private async checkOnce(news: string, visitor: Visitor, visit: Visit): Promise<Admission | undefined> {
    const { fingerprint } = visitor;
    const key = `${fingerprint} ${news}`;
    if (this.shown().has(key)) return {};
    const admission = await this.check(visitor, visit);
    if (admission && fingerprint) this.shown().set(key, true);
    return admission;
  }

  private async check(visitor: Visitor, visit: Visit): Promise<Admission | undefined> {
    const { call } = visitor;
    const { result, passage } = visit;
    const { args, request } = await visit.load();
    const probe = this.probeFor(call, args, passage.keyHeaders);
    const outcome = await this.gate.send(probe, call);
    try {
      if (outcome.kind === 'answered') return await this.judgeAnswer(probe, outcome.body, visitor, visit);
      if (outcome.kind !== 'arrived') throw silenceOf(probe, call);
      if (!(await visitor.isOwnerAt(outcome))) return undefined;
      const stored = result && { result, request, marks: passage.marks };
      return { result: stored && (await sendStored(stored, this.response, probe, outcome, call)) };
    } finally {
      // Neither a success to be billed or recorded, nor a failure.
      probe.end(HttpStatus.NOT_MODIFIED);
    }
  }

  private async judgeAnswer(
    probe: Probe,
    body: Buffer,
    visitor: Visitor,
    visit: Visit,
  ): Promise<Admission | undefined> {
    const { call } = visitor;
    const { result } = visit;
    const status = probe.response.statusCode;

    if (!(await visitor.isNamedOn(probe.request)))
      return visitor.mayHearOf(status) ? refuse(probe, body, call) : undefined;
    if (isVerdict(status)) refuse(probe, body, call);
    if (!this.mayBeChanged(result, visit)) return { result };
    // The code that changes the response is out of reach: for now, or for good.
    if (status === 429) refuse(probe, body, call);
    return {
      result: withheld(result, `Middleware now answers ${status}, so it cannot see the result.`, call),
    };
  }

  private probeFor(call: Call, args: JsonObject, keyHeaders: string[]): Probe {
    const target = this.args.spread(args);
    // With the call's own key, idempotency middleware would answer before the others had looked.
    const keys = Object.fromEntries(keyHeaders.map((name) => [name, randomUUID()]));
    const headers = { ...target.headers, ...keys };
    // A copy, since one stream may check many tasks.
    const locals = localsOf(call.exchange.response);
    const probe = new Probe({ ...target, headers }, call.request, locals && { ...locals });
    // The global guards have run, and may have replaced the claims that middleware expects.
    if (call.claims) Reflect.set(probe.request, 'user', { ...call.claims });
    return probe;
  }
}
