import { isRecord } from '../../protocol/json.js';
import type { JsonSchema } from '../schema.types.js';
import { API_PROPERTY } from './class-metadata.js';
import type { Hint } from './dto.model.js';

/** Makes a class of the `properties` that `@ApiProperty` spells out, so that a result is reduced to them. */
export function inlineObject(api: JsonSchema): Hint | undefined {
  const { properties = {}, required, items, isArray } = api;
  if (isRecord(items)) {
    const item = inlineObject(items);
    return item && { kind: 'array', items: item };
  }
  const names = Object.keys(properties);
  if (names.length === 0 || api.additionalProperties) return undefined;
  class Inline {}
  const listed = names.map((name) => `:${name}`);
  Reflect.defineMetadata(`${API_PROPERTY}Array`, listed, Inline.prototype);
  for (const [name, schema] of Object.entries(properties)) {
    const own = { ...schema, required: Array.isArray(required) && required.includes(name) };
    Reflect.defineMetadata(API_PROPERTY, own, Inline.prototype, name);
  }
  const object: Hint = { kind: 'object', dto: Inline };
  return isArray ? { kind: 'array', items: object } : object;
}
