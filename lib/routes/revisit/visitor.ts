import type { TLSSocket } from 'node:tls';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { Call } from '../../execution/call/call.js';
import { type Caller, evidenceOf, isSameCaller } from '../../execution/call/caller.js';
import type { Visit } from '../../execution/entry.interface.js';
import { digest } from '../../sealing/digest.js';
import type { Arrival } from '../probe/probe.js';

/** These change from one request to the next, and name nobody. The evidence has the cookies that may. */
const PASSING_HEADER =
  /^(cookie|content-length|date|baggage|cf-ray)$|^x-b3-|trace|[cx]srf|idempotency|(request|correlation|cf)-?(id|start)$/;

const viewOf = <T extends object>(base: T, fields: Partial<T>): T =>
  Object.assign(Object.create(base) as T, fields);

/** What the endpoint and the guards can tell of a sender, with no help from the route's middleware. */
type Standing = 'named owner' | 'unnamed owner' | 'unknown';

/** The sender of a later request about a call, who may or may not be that call's owner. */
export class Visitor {
  /** The request, aimed at the route's tool. */
  readonly call: Call;
  private readonly evidence?: string;

  private constructor(
    call: Call,
    private readonly visit: Visit,
    private readonly owner: Caller,
    readonly standing: Standing,
  ) {
    this.call = viewOf(call, { entry: visit.entry });
    this.evidence = evidenceOf(call);
  }

  static async of(call: Call, visit: Visit): Promise<Visitor> {
    // Matching headers show who sent them, but not that they are still good.
    const owner = { ...visit.caller, evidence: undefined };
    if (!(await isSameCaller(owner, call, visit.entry.handler)))
      return new Visitor(call, visit, owner, 'unknown');
    return new Visitor(call, visit, owner, owner.named ? 'named owner' : 'unnamed owner');
  }

  get hasCredential(): boolean {
    return this.evidence !== undefined;
  }

  /** The same for requests that middleware cannot tell apart. It may name an unknown sender by any header. */
  get fingerprint(): string | undefined {
    if (!this.evidence || this.standing !== 'unknown') return this.evidence;
    const { headers, socket } = this.call.exchange.request as HostRequest & { socket?: Partial<TLSSocket> };
    const lasting = Object.entries(headers).filter(([name]) => !PASSING_HEADER.test(name));
    return digest('visitor', this.evidence, lasting, socket?.getPeerCertificate?.()?.fingerprint256);
  }

  /** For a probe that has reached the route. Its guards may finish the naming that middleware has begun. */
  async isOwnerAt({ request, response, resume }: Arrival): Promise<boolean> {
    if (this.standing !== 'unknown') return true;
    // An owner with no name is known by a credential, which middleware may have replaced with one for all callers.
    if (!this.owner.named && this.evidence !== this.visit.caller.evidence) return false;
    const view = this.viewOn(request, { exchange: viewOf(this.call.exchange, { response }) });
    return resume(() => isSameCaller(this.owner, view, this.visit.entry.handler));
  }

  /** For a probe that middleware has answered: whether the owner had signed in by then. */
  async isNamedOn(request: HostRequest): Promise<boolean> {
    if (this.standing === 'named owner') return true;
    return this.owner.named && isSameCaller(this.owner, this.viewOn(request));
  }

  /** Whoever else holds the id learns at most that they have to sign in, or to wait. */
  mayHearOf(status: number): boolean {
    if (this.standing !== 'unknown') return true;
    return (
      this.hasCredential && (this.evidence === this.visit.caller.evidence || status === 401 || status >= 429)
    );
  }

  private viewOn(request: HostRequest, fields?: Partial<Call>): Call {
    return viewOf(this.call, {
      request,
      claims: undefined,
      contextId: undefined,
      gatherArgs: () => ({}),
      ...fields,
    });
  }
}
