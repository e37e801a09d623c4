// A replayed entity must keep its class, or its `@Exclude` fields would reach the client. Another process
// finds the class again by name, among those that class-transformer knows.
import type { Type } from '@nestjs/common';
import { transformerMetadata } from '../../schema/transformer-metadata.js';

const TABLES = ['_excludeMetadatas', '_exposeMetadatas', '_transformMetadatas', '_typeMetadatas'];
const CONVERTERS = ['toJSON', 'toString', 'valueOf'];

/** `this.#field`, or the helper that TypeScript, SWC and Babel put in its place before ES2022. */
const PRIVATE_ACCESS = /this\.#[\p{ID_Start}_$]|class_?private_?field/iu;

const tables = (): Map<Type, unknown>[] =>
  TABLES.map((name) => Reflect.get(transformerMetadata, name) as Map<Type, unknown>);

function classesNamed(name: string): Type[] {
  return [...new Set(tables().flatMap((table) => [...table.keys()].filter((type) => type.name === name)))];
}

export function hasTransformRules(value: object): boolean {
  const link = Reflect.getPrototypeOf(value);
  return (
    link !== null &&
    (tables().some((table) => table.has(link.constructor as Type)) || hasTransformRules(link))
  );
}

/** A lost method fails loudly when it is called. These would give another value without a word. */
function shapesValue(prototype: object): boolean {
  return Object.entries(Object.getOwnPropertyDescriptors(prototype)).some(
    ([name, member]) => 'get' in member || CONVERTERS.includes(name),
  );
}

/** Reflection cannot see `#private` fields, so the source of each class is read. */
export function hasPrivateFields(value: object): boolean {
  const link = Reflect.getPrototypeOf(value);
  if (!link?.constructor || !Reflect.getPrototypeOf(link)) return false;
  return PRIVATE_ACCESS.test(Function.prototype.toString.call(link.constructor)) || hasPrivateFields(link);
}

/** The name of the nearest class of `value` that has class-transformer rules. The classes below it are lost. */
export function decoratedClassOf(value: object, path: string): string | undefined {
  for (
    let link = Reflect.getPrototypeOf(value);
    link && Reflect.getPrototypeOf(link);
    link = Reflect.getPrototypeOf(link)
  ) {
    const type = link.constructor as Type;
    if (tables().some((table) => table.has(type))) {
      if (classesNamed(type.name).length === 1) return type.name;
      throw new Error(
        `${path} cannot be replayed, since several classes are named ${type.name}. Rename one, or return plain data.`,
      );
    }
    if (shapesValue(link)) throw unreplayable(value, path);
  }
  return undefined;
}

export function unreplayable(value: object, path: string): Error {
  const kind = value.constructor?.name ?? typeof value;
  return new Error(`${path} is a ${kind}, which cannot be replayed. Convert it to a string or plain data.`);
}

export function decoratedPrototype(name: string): object {
  const [type, ...others] = classesNamed(name);
  if (!type || others.length > 0)
    throw new Error(`A recorded ${name} cannot be replayed: this instance has no single class of that name.`);
  return type.prototype as object;
}
