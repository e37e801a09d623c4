import type { Type } from '@nestjs/common';
import { isRecord } from '../../protocol/json.js';
import { type Fields, isPlain } from '../values.js';

export function gettersOf(type: Type): string[] {
  const names = new Set<string>();
  let holder = type.prototype as object;
  for (let parent; (parent = Reflect.getPrototypeOf(holder)); holder = parent) {
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(holder)))
      if (member.get !== undefined) names.add(name);
  }
  return [...names];
}

/** Whether a getter may fill a field that `output` declares. What `toJSON()` leaves out stays out, but for Mongoose's `id`. */
export function isReadable(entity: Fields, key: string): boolean {
  if (typeof entity.toJSON === 'function' && key !== 'id') return false;
  return !Object.hasOwn(entity, key) && isLoaded(entity[key]);
}

export function isLoaded(value: unknown): boolean {
  // A lazy relation that nobody has loaded.
  if (value instanceof Promise) value.catch(() => {});
  return !(value instanceof Promise);
}

/** Whether a nested part of what `toJSON()` gave stands for this entity. It may have filtered or sorted a list. */
export function isSameRow(json: Fields, entity: Fields): boolean {
  return Object.entries(json).every(([key, value]) => {
    const isNested = Array.isArray(value) || (isRecord(value) && isPlain(value));
    const live = isNested ? undefined : entity[key];
    const text = live === undefined ? undefined : textOf(live);
    return typeof text !== 'string' || text === textOf(value);
  });
}

/** A related entity may have been written as its key, so only an id, a date and the like are compared as text. */
function textOf(value: unknown): unknown {
  const json =
    isRecord(value) && typeof value.toJSON === 'function' ? (value.toJSON as () => unknown)() : value;
  return typeof json === 'number' || typeof json === 'bigint' || typeof json === 'boolean'
    ? String(json)
    : json;
}

/** A field that the origin lacks is a wrapper made by `toJSON()`, and may hold the origin's own fields. */
export function originOf(counterpart: unknown, origin: object | undefined): object | undefined {
  if (counterpart === undefined) return origin;
  return typeof counterpart === 'object' && counterpart !== null ? counterpart : undefined;
}

export function itemsOf(list: unknown): unknown[] | undefined {
  return typeof list === 'object' && list && Symbol.iterator in list
    ? [...(list as Iterable<unknown>)]
    : undefined;
}

/** MikroORM's `Ref` writes itself as the entity in it, whose decorators must hold. */
export function dereference(origin: Fields): Fields {
  return typeof origin.unwrap === 'function' && isRecord(origin.entity) ? origin.entity : origin;
}
