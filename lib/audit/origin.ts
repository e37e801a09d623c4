import { defaultPrincipal, idText } from '../config/principal.js';
import type { Call } from '../execution/call.js';
import { isRecord } from '../protocol/json.js';
import { TENANT_CLAIMS } from '../sealing/owner.js';
import { resolvedTenant } from '../sealing/tenant.js';
import { CredentialFilter } from './credential.filter.js';
import type { AuditOrigin } from './mcp.auditor.js';

const CLIENT_CLAIMS = ['clientId', 'client_id', 'azp'];

function claimOf(user: unknown, keys: readonly string[]): string | undefined {
  if (!isRecord(user)) return undefined;
  return keys
    .map((key) => defaultPrincipal({ headers: {}, user: user[key] }) ?? idText(user[key]))
    .find(Boolean);
}

function principalOf(call: Call): string | undefined {
  try {
    return call.principal;
  } catch {
    // The app's "principal" option may count on a user, which a refused request lacks.
    return undefined;
  }
}

export function originOf(call: Call, filter = new CredentialFilter(call.request)): AuditOrigin {
  const { request, meta, exchange } = call;
  const { clientInfo } = meta;
  const label = (text: string | undefined): string | undefined => text && filter.label(text);
  return {
    principal: label(principalOf(call)),
    tenant: label(resolvedTenant(request) ?? claimOf(request.user, TENANT_CLAIMS)),
    clientId: label(claimOf(request.user, CLIENT_CLAIMS)),
    client: clientInfo && { name: filter.label(clientInfo.name), version: filter.label(clientInfo.version) },
    ip: exchange.transport === 'http' ? label((exchange.request as { ip?: string }).ip) : undefined,
    chainId: call.notes?.chainId,
    traceId: call.traceContext?.traceparent?.split('-')[1],
  };
}
