import type { HostRequest } from '../../config/mcp-options.interface.js';
import { cookiesOf, credentialsOf } from '../../sealing/credentials.js';
import { digest } from '../../sealing/digest.js';
import { identityOf, personOf } from '../../sealing/owner.js';
import { claimedTenant, resolvedTenant } from '../../sealing/tenant.js';
import type { Call } from './call.js';
import type { Handler } from '../handler.js';

/** Enough to know a caller again on a request that passes other guards, such as a poll or an answer. It holds hashes only. */
export interface Caller {
  /** What quotas count by. A client cannot get another by changing a tenant header. */
  owner: string;
  person: string;
  /** Whether a guard or middleware had named them. */
  named: boolean;
  credential: string;
  /** Whom the access token names. The app may know them by another id. */
  subject?: string;
  claimedTenant: string;
  resolvedTenant?: string;
  /** Stands in for middleware that is bound to a route, and so names nobody on other requests. */
  evidence?: string;
}

const IDENTIFYING_HEADER =
  /^(?!mcp-|user-agent$|.*([cx]srf|idempotency)).*(auth|token|key|secret|cookie|session|jwt|cert|user|email|identity|principal)/;
/** These name nobody, and may change with every response. Any other cookie could be what middleware reads. */
const PASSING_COOKIE = /^(AWSALB|AWSELB|__cf_bm|[^=]*[cx]srf)/i;

const subjectOf = ({ claims }: Call): string | undefined =>
  claims && digest('subject', identityOf({ headers: {}, user: claims }));

/** The headers by which middleware could have known a caller. A verified token counts by its subject, so it may be refreshed. */
export function evidenceOf(call: Call): string | undefined {
  const subject = subjectOf(call);
  const { cookie, ...sent } = call.exchange.request.headers;
  const cookies = cookiesOf(cookie).filter((pair) => !PASSING_COOKIE.test(pair));
  if (cookies.length > 0) sent.cookie = cookies.join('; ');
  const headers: HostRequest['headers'] = subject ? { ...sent, authorization: subject } : sent;
  const shown = Object.entries(headers).filter(([name]) => IDENTIFYING_HEADER.test(name));
  if (shown.length === 0) return undefined;
  return digest('evidence', Object.fromEntries(shown), headers.host, claimedTenant({ headers }));
}

export const credentialOf = (request: HostRequest): string => digest('credential', ...credentialsOf(request));

export const isAnonymous = ({ named, credential }: Caller): boolean =>
  !named && credential === credentialOf({ headers: {} });

export function callerOf(call: Call): Caller {
  const { request, server } = call;
  const person = digest('person', personOf(request, server));
  const tenant = resolvedTenant(request);
  return {
    owner: digest('owner', person, tenant),
    person,
    named: Boolean(request.user ?? call.principal),
    credential: credentialOf(request),
    subject: subjectOf(call),
    claimedTenant: digest('tenant', claimedTenant(request)),
    resolvedTenant: tenant && digest('tenant', tenant),
    evidence: call.namedByRoute ? evidenceOf(call) : undefined,
  };
}

export const hasSameSubject = (known: Caller, current: Caller): boolean =>
  known.subject !== undefined && known.subject === current.subject;

function matches(known: Caller, current: Caller): boolean {
  return (
    // A public method names nobody, and then the credential is all that both requests have.
    (known.named ? known.person === current.person : known.credential === current.credential) &&
    known.claimedTenant === current.claimedTenant &&
    (known.resolvedTenant === undefined || known.resolvedTenant === current.resolvedTenant)
  );
}

/** `handler` is the one that served the known caller: its guards may be what names them. */
export async function isSameCaller(known: Caller, call: Call, handler?: Handler): Promise<boolean> {
  const current = callerOf(call);
  if (matches(known, current)) return true;
  const isOther = current.named && current.person !== known.person && !hasSameSubject(known, current);
  if (known.evidence && !isOther && known.evidence === evidenceOf(call)) return true;
  if (!handler) return false;
  const { request } = call;
  const before = ['user', 'tenant', 'tenantId'].map((key) => [key, Reflect.get(request, key) as unknown]);
  // The global guards have run, and may have replaced the claims that they expect.
  if (call.claims) request.user = { ...call.claims };
  try {
    // One at a time: a later guard may judge arguments, which this request lacks.
    for (const guard of handler.pipeline.guards) {
      await handler.pipeline.authorize(call, [guard]);
      if (matches(known, callerOf(call))) return true;
    }
    return false;
  } catch {
    // Whoever a guard named before it refused does not count.
    return false;
  } finally {
    Object.assign(request, Object.fromEntries(before));
  }
}
