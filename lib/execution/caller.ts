import type { HostRequest } from '../config/mcp-options.interface.js';
import { digest } from '../sealing/digest.js';
import { personOf } from '../sealing/owner.js';
import { claimedTenant, resolvedTenant } from '../sealing/tenant.js';
import type { Call } from './call.js';
import type { Handler } from './handler.js';

/** Enough to know a caller again on a request that passes other guards, such as a poll or an answer. It holds hashes only. */
export interface Caller {
  /** What quotas count by. A client cannot get another by changing a tenant header. */
  owner: string;
  person: string;
  /** Whether a guard or middleware had named them. */
  named: boolean;
  credential: string;
  claimedTenant: string;
  resolvedTenant?: string;
  /** Stands in for middleware that is bound to a route, and so names nobody on other requests. */
  evidence?: string;
}

const IDENTIFYING_HEADER =
  /^(?!mcp-|user-agent$).*(auth|token|key|secret|cookie|session|jwt|cert|user|email|identity|principal)/;

/** The headers by which middleware could have known a caller. */
function evidenceOf({ headers }: HostRequest): string | undefined {
  const shown = Object.entries(headers).filter(([name]) => IDENTIFYING_HEADER.test(name));
  if (shown.length === 0) return undefined;
  return digest('evidence', Object.fromEntries(shown), headers.host, claimedTenant({ headers }));
}

export const credentialOf = ({ headers }: HostRequest): string =>
  digest('credential', headers.authorization, headers['x-api-key']);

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
    claimedTenant: digest('tenant', claimedTenant(request)),
    resolvedTenant: tenant && digest('tenant', tenant),
    evidence: call.namedByRoute ? evidenceOf(call.exchange.request) : undefined,
  };
}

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
  const isOther = current.named && current.person !== known.person;
  if (known.evidence && !isOther && known.evidence === evidenceOf(call.exchange.request)) return true;
  if (!handler) return false;
  const { request } = call;
  const before = ['user', 'tenant', 'tenantId'].map((key) => [key, Reflect.get(request, key) as unknown]);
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
