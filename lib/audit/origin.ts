import type { Call } from '../execution/call/call.js';
import { claimOf, clientOf, TENANT_CLAIMS } from '../sealing/owner.js';
import { resolvedTenant } from '../sealing/tenant.js';
import { CredentialFilter } from './credential.filter.js';
import type { AuditOrigin } from './mcp.auditor.js';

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
    clientId: label(clientOf(request)),
    client: clientInfo && { name: filter.label(clientInfo.name), version: filter.label(clientInfo.version) },
    ip: exchange.transport === 'http' ? label((exchange.request as { ip?: string }).ip) : undefined,
    chainId: call.notes?.chainId,
    traceId: call.traceContext?.traceparent?.split('-')[1],
  };
}
