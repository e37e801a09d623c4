import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import { defineField } from '../../schema/values.js';
import type { Call } from '../call/call.js';
import type { Entry } from '../entry.interface.js';

const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

/**
 * A guard written for `GET /accounts/:id` or `?account=` reads `params` or `query`. It must judge the value that the
 * method will get: not a missing one, and not another that the caller put in the endpoint's URL.
 */
export function mirrorArguments({ entry, args, request, gatherArgs }: Call): JsonObject | undefined {
  const declared = entry?.handler.binder.input.jsonSchema.properties;
  if (!declared || gatherArgs) return undefined;
  const params: JsonObject = {};
  const query = { ...(request as { query?: JsonObject }).query };
  for (const name of Object.keys(declared)) {
    const value = Object.hasOwn(args, name) ? args[name] : undefined;
    if (value !== undefined) query[name] = params[name] = asText(value);
    else if (name in query) delete query[name];
  }
  Object.assign(request, { params: { ...params } });
  // On Express, `query` has a getter only.
  defineField(request, 'query', query);
  return params;
}

/** A guard that forces `query.tenantId` or resolves `params.id` means the method to get the new value. */
export function adoptRewrites({ entry, request }: Call, mirrored: JsonObject): void {
  const { input } = (entry as Entry).handler.binder;
  const { params, query, body } = request as Partial<Record<'params' | 'query' | 'body', JsonObject>>;
  for (const name in input.jsonSchema.properties) {
    const value = params?.[name] !== mirrored[name] ? params?.[name] : query?.[name];
    // An object in place of an id is an entity that the guard has loaded, which is no argument.
    if (value === undefined || value === mirrored[name] || (isRecord(value) && !isRecord(mirrored[name])))
      continue;
    Object.assign(body ?? {}, input.repair({ [name]: value }));
  }
}
