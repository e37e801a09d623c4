// A replayed entity must keep its class, or its `@Exclude` fields would reach the client. Another process
// finds the class again by name, among those that class-transformer knows.
import type { Type } from '@nestjs/common';
import { transformerMetadata } from '../schema/transformer-metadata.js';

const TABLES = ['_excludeMetadatas', '_exposeMetadatas', '_transformMetadatas'];

const tables = (): Map<Type, unknown>[] =>
  TABLES.map((name) => Reflect.get(transformerMetadata, name) as Map<Type, unknown>);

function classesNamed(name: string): Type[] {
  return [...new Set(tables().flatMap((table) => [...table.keys()].filter((type) => type.name === name)))];
}

/** The name of the nearest class of `value` that has class-transformer rules. */
export function decoratedClassOf(value: object, path: string): string | undefined {
  for (let link = Reflect.getPrototypeOf(value); link; link = Reflect.getPrototypeOf(link)) {
    const type = link.constructor as Type;
    if (!tables().some((table) => table.has(type))) continue;
    if (classesNamed(type.name).length === 1) return type.name;
    throw new Error(
      `${path} cannot be replayed, since several classes are named ${type.name}. Rename one, or return plain data.`,
    );
  }
  return undefined;
}

export function decoratedPrototype(name: string): object {
  const [type, ...others] = classesNamed(name);
  if (!type || others.length > 0)
    throw new Error(`A recorded ${name} cannot be replayed: this instance has no single class of that name.`);
  return type.prototype as object;
}
