import type { HostRequest } from '../config/mcp-options.interface.js';
import { idOf, idText } from '../config/principal.js';
import { isRecord } from '../protocol/json.js';

// `Mcp-Param-*` headers mirror the arguments of one tool, and say nothing of the caller.
export const TENANT_HEADER =
  /^(?!mcp-param-)(.*-)?(tenant|org|organi[sz]ation|workspace|account|company)(-?(id|name|slug|code))?$/;

/** The tenant that the client names. */
export function claimedTenant({ headers }: HostRequest): object {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => TENANT_HEADER.test(name)));
}

/** The tenant that a middleware or guard has put on the request. */
export function resolvedTenant(request: HostRequest): string | undefined {
  const { tenant, tenantId } = request as HostRequest & { tenant?: unknown; tenantId?: unknown };
  const name = isRecord(tenant) ? (tenant.tenantId ?? tenant.slug ?? tenant.code ?? tenant.name) : undefined;
  return idText(tenantId) ?? idOf(tenant) ?? idText(name);
}
