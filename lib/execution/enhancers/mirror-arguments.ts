import type { JsonObject } from '../../protocol/protocol.types.js';
import { defineField } from '../../schema/values.js';
import type { Call } from '../call/call.js';

export const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

/**
 * A guard written for `GET /accounts/:id` or `?account=` reads `params` or `query`. It must judge the value that the
 * method will get: not a missing one, and not another that the caller put in the endpoint's URL.
 */
export function mirrorArguments({ entry, args, request, gatherArgs }: Call): void {
  const declared = entry?.handler.binder.input.jsonSchema.properties;
  if (!declared || gatherArgs) return;
  const params: JsonObject = {};
  const query = { ...(request as { query?: JsonObject }).query };
  for (const name of Object.keys(declared)) {
    const value = Object.hasOwn(args, name) ? args[name] : undefined;
    if (value !== undefined) query[name] = params[name] = asText(value);
    else if (name in query) delete query[name];
  }
  Object.assign(request, { params });
  // On Express, `query` has a getter only.
  defineField(request, 'query', query);
}
