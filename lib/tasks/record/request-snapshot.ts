import {
  type Call,
  CredentialFilter,
  decodeValue,
  encodeValue,
  TENANT_HEADER,
} from '../../extension/index.js';
import type { HostRequest, JsonObject } from '../../index.js';
import type { TaskContextHook } from '../tasks.options.js';

/** Who made a task, without what would let anyone act as them. */
export interface RequestSnapshot {
  principal?: string;
  /** Encoded as a memo is, so that a user entity keeps its class and with it its `@Exclude` rules. */
  values: string;
}

// Any header may be a credential, so only those known to say where a request belongs are kept.
const KEPT_HEADER =
  /^(host|accept-language|user-agent|x-forwarded-host|x-(request|correlation)-id)$|(^|-)(region|locale)(-?(id|name|slug|code))?$/;
const KEPT_PROPERTIES = ['user', 'tenant', 'tenantId', 'ip', 'hostname'];

export async function takeSnapshot(
  { request, principal }: Call,
  added: JsonObject | undefined,
  hook?: TaskContextHook,
): Promise<RequestSnapshot> {
  const filter = new CredentialFilter(request);
  if (principal !== undefined && filter.isCredential(principal))
    throw new Error(
      "The caller's id is their credential, which a task may not store. Name callers by an id.",
    );
  const headers = Object.fromEntries(
    Object.entries(request.headers).filter(([name]) => KEPT_HEADER.test(name) || TENANT_HEADER.test(name)),
  );
  const properties = Object.fromEntries(
    KEPT_PROPERTIES.map((key) => [key, Reflect.get(request, key) as unknown]),
  );
  const values = filter.copy({
    request: { ...properties, headers },
    captured: await hook?.capture(request),
    ...(added && { added }),
  });
  return { principal, values: encodeValue(values, 'snapshot') };
}

export function openSnapshot({ values }: RequestSnapshot): {
  request: Partial<HostRequest>;
  captured: unknown;
  added?: JsonObject;
} {
  return decodeValue(values);
}
