import { types } from 'node:util';
import { decoratedClassOf, decoratedPrototype, hasPrivateFields, unreplayable } from './decorated-classes.js';

// Every container is a list that starts with its tag, so no data can be mistaken for one.
type Encoded = string | number | boolean | null | Encoded[];

function encode(value: unknown, path: string, parents: readonly unknown[]): Encoded {
  if (value === undefined) return ['undefined'];
  if (typeof value === 'bigint') return ['bigint', String(value)];
  if (typeof value === 'number' && !Number.isFinite(value)) return ['number', String(value)];
  if (value === null || ['string', 'number', 'boolean'].includes(typeof value)) return value as Encoded;
  if (parents.includes(value))
    throw new Error(`${path} refers to itself, so it cannot be replayed. Return plain data.`);
  const inner = (item: unknown, key: unknown): Encoded =>
    encode(item, `${path}.${String(key)}`, [...parents, value]);

  if (Array.isArray(value)) return ['array', ...Array.from(value, inner)];
  if (types.isDate(value)) return ['date', String(value.getTime())];
  if (types.isUint8Array(value)) return ['bytes', Buffer.from(value).toString('base64')];
  if (types.isSet(value)) return ['set', ...[...value].map(inner)];
  if (types.isMap(value)) return ['map', ...[...value].map(inner)];
  if (Object.prototype.toString.call(value) !== '[object Object]' || hasPrivateFields(value))
    throw unreplayable(value, path);
  const className = decoratedClassOf(value, path);
  const fields = Object.entries(value).map(([key, item]): Encoded => ['array', key, inner(item, key)]);
  return className === undefined ? ['object', ...fields] : ['instance', className, ...fields];
}

const DECODERS: Record<string, (items: never[]) => unknown> = {
  undefined: () => undefined,
  bigint: ([text]: string[]) => BigInt(text as string),
  number: ([text]) => Number(text),
  date: ([time]) => new Date(Number(time)),
  bytes: ([text]: string[]) => Buffer.from(text as string, 'base64'),
  array: (items) => items,
  set: (items) => new Set(items),
  map: (pairs) => new Map(pairs),
  object: (pairs) => Object.fromEntries(pairs),
  instance: ([name, ...pairs]) =>
    Object.setPrototypeOf(Object.fromEntries(pairs), decoratedPrototype(String(name))) as unknown,
};

function decode(encoded: Encoded): unknown {
  if (!Array.isArray(encoded)) return encoded;
  const [tag, ...items] = encoded;
  return DECODERS[tag as string]?.(items.map(decode) as never[]);
}

/** Throws, naming the path from `name`, for what would not come back the same. */
export function encodeValue(value: unknown, name: string): string {
  return JSON.stringify(encode(value, name, []));
}

export function decodeValue<T>(text: string): T {
  return decode(JSON.parse(text) as Encoded) as T;
}
