import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import type { JsonSchema } from '../../schema/schema.types.js';
import type { Call } from '../call/call.js';
import { isInEndpointQuery } from '../call/endpoint-query.js';

/**
 * The undeclared keys that middleware, a guard or an interceptor has put among the arguments, such as `createdBy`.
 * There are none if the client sent an unknown key itself, since an interceptor may merely have renamed it.
 */
export function addedKeys(call: Call, args: JsonObject, schema: JsonSchema): string[] | undefined {
  const { properties, additionalProperties } = schema;
  if (!properties || additionalProperties !== false) return undefined;
  let added: string[] | undefined;
  for (const key in args) if (!Object.hasOwn(properties, key)) (added ??= []).push(key);
  if (!added || call.method !== 'tools/call') return undefined;
  if (added.some((key) => isInEndpointQuery(call, key))) return undefined;
  const sent = call.pristineParams().arguments ?? {};
  return isRecord(sent) && Object.keys(sent).every((key) => Object.hasOwn(properties, key))
    ? added
    : undefined;
}

export function splitAdded(
  args: JsonObject,
  keys: readonly string[],
): [declared: JsonObject, added: JsonObject] {
  const part = (isAdded: boolean): JsonObject =>
    Object.fromEntries(Object.entries(args).filter(([key]) => keys.includes(key) === isAdded));
  return [part(false), part(true)];
}
