import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import type { JsonSchema } from '../../schema/schema.types.js';
import type { Call } from '../call/call.js';

/**
 * The undeclared keys that a guard or an interceptor has put in `request.body`, such as `createdBy`. There are none
 * if the client sent an unknown key itself, since an interceptor may merely have renamed it.
 */
export function addedFields(call: Call, schema: JsonSchema): JsonObject | undefined {
  const { properties = {}, additionalProperties } = schema;
  if (additionalProperties !== false || call.gatherArgs) return undefined;
  const args = call.currentArgs;
  let added: [string, unknown][] | undefined;
  for (const key in args) if (!Object.hasOwn(properties, key)) (added ??= []).push([key, args[key]]);
  if (!added || call.method !== 'tools/call') return undefined;
  const sent = call.pristineParams().arguments ?? {};
  const isClean = isRecord(sent) && Object.keys(sent).every((key) => Object.hasOwn(properties, key));
  return isClean ? Object.fromEntries(added) : undefined;
}
