import { BadRequestException } from '@nestjs/common';
import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import type { InputSchema } from '../../schema/schema.types.js';
import { defineField } from '../../schema/values.js';
import type { Call } from '../call/call.js';

type Places = Partial<Record<'params' | 'query' | 'body', JsonObject>>;

const asText = (value: unknown): unknown =>
  typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;

/**
 * A guard written for `GET /accounts/:id` or `?account=` reads `params` or `query`. It must judge the value that the
 * method will get: not a missing one, and not another that the caller put in the endpoint's URL.
 */
export function mirrorArguments({ entry, args, request, gatherArgs }: Call): void {
  const declared = entry?.handler.binder.input.jsonSchema.properties;
  if (!declared || gatherArgs) return;
  const params: JsonObject = {};
  const query = { ...(request as Places).query };
  for (const name of Object.keys(declared)) {
    const value = Object.hasOwn(args, name) ? args[name] : undefined;
    if (value !== undefined) query[name] = params[name] = asText(value);
    else if (name in query) delete query[name];
  }
  Object.assign(request, { params });
  // On Express, `query` has a getter only.
  defineField(request, 'query', query);
}

/**
 * An enhancer that forces `query.tenantId`, resolves `params.id` or deletes `query.includeHidden` means that for the
 * method. The function that this gives carries such changes, made since now, over to the arguments.
 */
export function watchRewrites({ entry, request, gatherArgs }: Call): (() => void) | undefined {
  const input = entry?.handler.binder.input;
  const declared = input?.jsonSchema.properties;
  if (!declared || gatherArgs) return undefined;
  const places = request as Places;
  const watch = (place: 'query' | 'params'): (() => void) => {
    const original = places[place];
    const before = { ...original };
    return () => {
      const current = places[place];
      for (const name in declared) {
        const value = current?.[name];
        if (value === before[name]) continue;
        // A new object may be a filtered copy, or be made from the URL and know nothing of the arguments.
        if (value === undefined && current !== original)
          throw new BadRequestException(
            `The argument "${name}" is not in the ${place} that the app has set.`,
          );
        adopt(input, places.body ?? {}, name, value, before[name]);
      }
    };
  };
  const [adoptQuery, adoptParams] = [watch('query'), watch('params')];
  return () => (adoptQuery(), adoptParams());
}

function adopt(input: InputSchema, args: JsonObject, name: string, now: unknown, old: unknown): void {
  // A `Date` or an `ObjectId` as a client would have sent it.
  const value = (now as { toJSON?: () => unknown } | undefined)?.toJSON?.() ?? now;
  const type = input.jsonSchema.properties?.[name]?.type;
  const isId = typeof old === 'string' || type === 'string' || type === 'integer' || type === 'number';
  // An object in place of an id is an entity that a guard has loaded, which is no argument.
  if (isId && isRecord(value)) return;
  delete args[name];
  if (value !== undefined)
    Object.assign(args, input.repair({ [name]: type === 'string' ? asText(value) : value }));
}
