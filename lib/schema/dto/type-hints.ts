import type { Type } from '@nestjs/common';
import { isRecord } from '../../protocol/json.js';
import { HOST_FORMATS } from '../json-schema/host-schema.js';
import type { FieldOptions, JsonSchema } from '../schema.types.js';
import type { Fields } from '../values.js';
import type { Hint, Kind } from './dto.model.js';

const JSON_TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'array', 'object']);

// By name, since a test runner's sandbox has constructors of its own.
const BUILT_INS = new Map<string, Hint | undefined>([
  ['String', { kind: 'string' }],
  ['Number', { kind: 'number' }],
  ['Boolean', { kind: 'boolean' }],
  ['Date', { kind: 'date' }],
  ['Array', { kind: 'array' }],
  ['Set', { kind: 'array', collection: 'set' }],
  ['Map', { kind: 'object', collection: 'map' }],
  ...['Object', 'Function', 'Promise', 'Symbol', 'BigInt', 'Buffer'].map(
    (name) => [name, undefined] as const,
  ),
]);

export const isNumeric = (kind: Kind): boolean => kind === 'number' || kind === 'integer';

export const isScalar = (value: unknown): value is string | number | boolean =>
  typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);

/** An enum's members, without the names that TypeScript adds to a numeric one. */
export function enumValues(entity: object): unknown[] {
  const members = entity as Fields;
  const isName = (key: string, value: unknown): boolean =>
    typeof value === 'string' && typeof members[value] === 'number' && String(members[value]) === key;
  return Object.entries(members).flatMap(([key, value]) => (isName(key, value) ? [] : [value]));
}

export function kindOfValues(values: readonly unknown[]): Kind | undefined {
  const present = values.filter((value) => value !== null && value !== undefined);
  if (!present.length) return undefined;
  if (present.every(Number.isInteger)) return 'integer';
  return (['string', 'number', 'boolean'] as const).find((kind) =>
    present.every((one) => typeof one === kind),
  );
}

export function valuesHint(values: readonly unknown[]): Hint {
  return { kind: kindOfValues(values) ?? 'any', values: values.filter(isScalar) };
}

/** Reads a constructor, `[constructor]`, or an arrow function that gives either. */
export function classHint(type: unknown): Hint | undefined {
  if (Array.isArray(type)) return { kind: 'array', items: classHint(type[0]) };
  // swc reflects an imported enum as the enum itself.
  const kind = isRecord(type) && kindOfValues(enumValues(type));
  if (typeof type !== 'function') return kind ? { kind } : undefined;
  if (BUILT_INS.has(type.name)) return BUILT_INS.get(type.name);
  return type.prototype ? { kind: 'object', dto: type as Type } : classHint((type as () => unknown)());
}

export function fieldHint({ type }: FieldOptions): Hint | undefined {
  const resolved = typeof type === 'function' && !type.prototype ? (type as () => unknown)() : type;
  if (resolved === Object) return { kind: 'object' };
  return isRecord(resolved) ? { kind: 'any', raw: resolved } : classHint(resolved);
}

/** Reads the options of `@ApiProperty`, or the swagger plugin's record of a property. */
export function swaggerHint(api: JsonSchema): Hint | undefined {
  const listed: unknown = typeof api.enum === 'function' ? (api.enum as () => unknown)() : api.enum;
  const declared: Hint | undefined = JSON_TYPES.has(api.type)
    ? { kind: api.type as Kind }
    : classHint(api.type);
  let hint = typeof listed === 'object' && listed ? valuesHint(enumValues(listed)) : declared;
  if (hint?.kind === 'string' && HOST_FORMATS.has(api.format as string))
    hint = { ...hint, format: api.format as string };
  if (declared?.kind === 'array') {
    const items = hint === declared ? (declared.items ?? (api.items && swaggerHint(api.items))) : hint;
    return { kind: 'array', items };
  }
  return api.isArray ? { kind: 'array', items: hint } : hint;
}

/** An initialiser shows the type of `page = 1`, which reflection gives as `Object`. */
export function initialHint(initial: unknown): Hint | undefined {
  if (Array.isArray(initial)) return { kind: 'array' };
  return isScalar(initial) ? { kind: typeof initial as Kind } : undefined;
}
