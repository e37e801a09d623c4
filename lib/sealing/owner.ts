import type { HostRequest } from '../config/mcp-options.interface.js';
import type { McpConfig } from '../config/mcp.config.js';
import { idOf, idText } from '../config/principal.js';
import { isRecord } from '../protocol/json.js';
import { credentialsOf } from './credentials.js';
import { digest } from './digest.js';
import { claimedTenant, resolvedTenant } from './tenant.js';

export const TENANT_CLAIMS = ['tenant', 'tenantId', 'tenant_id', 'tid', 'orgId', 'org_id', 'organizationId'];
const REALM_KEYS = ['iss', ...TENANT_CLAIMS];
const CLIENT_CLAIMS = ['clientId', 'client_id', 'azp'];
const VOLATILE_CLAIMS = ['iat', 'exp', 'nbf', 'jti'];

export function claimOf(user: unknown, keys: readonly string[]): string | undefined {
  if (!isRecord(user)) return undefined;
  return keys.map((key) => idOf(user[key]) ?? idText(user[key])).find(Boolean);
}

/** The OAuth client that the caller's token was issued to. */
export const clientOf = ({ user }: HostRequest): string | undefined => claimOf(user, CLIENT_CLAIMS);

export function identityOf(request: HostRequest, credentials = credentialsOf): unknown {
  const { user } = request;
  const id = idOf(user);
  // Ids often repeat from one tenant or issuer to the next.
  if (id !== undefined && isRecord(user)) {
    return [id, ...REALM_KEYS.map((key) => idText(user[key]) ?? idOf(user[key]))];
  }
  if (isRecord(user))
    return Object.fromEntries(Object.entries(user).filter(([key]) => !VOLATILE_CLAIMS.includes(key)));
  // A guard that checks a key and sets no user still tells callers apart.
  return id ?? credentials(request);
}

export function personOf(
  request: HostRequest,
  { options: { principal } }: McpConfig,
  credentials = credentialsOf,
): unknown {
  // Callers that the option fails to name must not become one caller.
  return idText(principal?.(request)) ?? [identityOf(request, credentials)];
}

/** Who may continue a chain, read a task or use a session. It is a hash, so it may be stored. */
export function ownerOf(request: HostRequest, config: McpConfig, credentials = credentialsOf): string {
  return digest(
    'owner',
    personOf(request, config, credentials),
    claimedTenant(request),
    resolvedTenant(request),
  );
}
