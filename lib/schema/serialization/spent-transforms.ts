import { types } from 'node:util';
import { cached, type Fields } from '../values.js';

/**
 * A `@Transform` with no direction runs when `plainToInstance` builds an instance, and again when a serialiser writes
 * it. This says of an instance that no serialiser is due, so that it is written with the values that it has.
 */
export type IsFinal = (instance: object) => boolean;

class Given {
  constructor(instance: object) {
    return instance;
  }
}

/** Adds a private field to an instance that is not ours. A `WeakMap` would double the cost of reading a DTO. */
class Spent extends Given {
  readonly #fields: [key: string, value: unknown][] = [];

  static fieldsOf(instance: object): [key: string, value: unknown][] | undefined {
    return #fields in instance ? instance.#fields : undefined;
  }
}

const adoptees = new WeakMap<object, object>();

/** Notes that a field's two-way transforms have had their turn. A value that is put there later has not had one. */
export function markSpent(instance: Fields, key: string): void {
  (Spent.fieldsOf(instance) ?? Spent.fieldsOf(new Spent(instance)))?.push([key, instance[key]]);
}

export function isSpent(instance: Fields, key: string): boolean {
  const fields = Spent.fieldsOf(instance) ?? [];
  return fields.some(([name, value]) => name === key && Object.is(value, instance[key]));
}

/** The prototype that tells data which was only given a DTO's class, and any clone of it, from a real instance. */
export function adopteeOf(prototype: object): object {
  return cached(adoptees, prototype, () => Object.create(prototype) as object);
}

/** The DTO's own prototype, if this is an adoptee's. */
export function adopterOf(prototype: object | null): object | undefined {
  const parent = prototype && Reflect.getPrototypeOf(prototype);
  return parent && adoptees.get(parent) === prototype ? parent : undefined;
}

export function prototypesIn(root: unknown): Set<unknown> {
  const prototypes = new Set<unknown>();
  const values = new Set<unknown>([root]);
  for (const value of values) {
    if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) continue;
    prototypes.add(Reflect.getPrototypeOf(value));
    const members = types.isMap(value) || types.isSet(value) ? value.values() : Object.values(value);
    for (const member of members) if (typeof member === 'object') values.add(member);
  }
  return prototypes;
}
