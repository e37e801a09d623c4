import { type Call, type HostRequest, isRecord, type JsonObject } from '../extension/index.js';
import type { TaskContextHook } from './tasks.options.js';

/** Who made a task, without what would let anyone act as them. */
export interface RequestSnapshot {
  principal?: string;
  request: Partial<HostRequest>;
  captured?: unknown;
}

const CREDENTIAL_NAME =
  /token(?!s|_?(count|limit|version|type))|secret|passw|authorization|api.?key|private.?key|credential|cookie|jwt|bearer|signature|session.?(id|key)/i;
const JWT = /\beyJ[\w-]+\.[\w-]+\./;
// Any header may be a credential, so only those known to say where a request belongs are kept.
const KEPT_HEADER =
  /^(host|accept-language|user-agent|x-forwarded-host|x-(request|correlation)-id)$|(^|-)(tenant|org|organi[sz]ation|workspace|account|company|region|locale)(-?(id|name|slug|code))?$/;
const KEPT_PROPERTIES = ['user', 'tenant', 'tenantId', 'ip', 'hostname'];

function credentialsOf({ headers }: HostRequest): string[] {
  const values = Object.entries(headers).flatMap(([name, value]) =>
    CREDENTIAL_NAME.test(name) ? (value ?? []) : [],
  );
  return values.flatMap((value) => value.split(/[\s;=]+/)).filter((part) => part.length >= 16);
}

function withoutCredentials(value: JsonObject, credentials: readonly string[]): Partial<HostRequest> {
  const text = JSON.stringify(value, (key, item: unknown) => {
    if (typeof item === 'bigint') return String(item);
    if (CREDENTIAL_NAME.test(key) && (typeof item === 'string' || isRecord(item))) return undefined;
    return typeof item === 'string' && (JWT.test(item) || credentials.some((secret) => item.includes(secret)))
      ? undefined
      : item;
  });
  return JSON.parse(text) as Partial<HostRequest>;
}

export async function takeSnapshot(
  { request, principal }: Call,
  hook?: TaskContextHook,
): Promise<RequestSnapshot> {
  const headers = Object.fromEntries(
    Object.entries(request.headers).filter(([name]) => KEPT_HEADER.test(name)),
  );
  const properties = Object.fromEntries(
    KEPT_PROPERTIES.map((key) => [key, Reflect.get(request, key) as unknown]),
  );
  return {
    principal,
    request: withoutCredentials({ ...properties, headers }, credentialsOf(request)),
    captured: await hook?.capture(request),
  };
}
