import type { Type } from '@nestjs/common';
import { types } from 'node:util';
import { allSchemas } from '../json-schema/subschemas.js';
import type { JsonSchema } from '../schema.types.js';
import { toPlain } from '../serialize.js';
import { cached, defineField, type Fields, isFields, isPlain } from '../values.js';
import {
  classOf,
  CONVERSIONS,
  type Declared,
  declaredBy,
  planOf,
  readField,
  subtypeOf,
} from './class-plan.js';

/** Gives plain objects and entities the class of an output DTO, so that its decorators apply to them exactly once. */
export class DtoAdopter {
  private readonly needed: boolean;

  constructor(
    private readonly dto: Type,
    schema: JsonSchema,
  ) {
    const keys = new Set(allSchemas(schema).flatMap((found) => Object.keys(found.schema.properties ?? {})));
    this.needed = altersValues(dto, keys);
  }

  adopt(value: unknown): unknown {
    return this.needed ? adopt(value, { type: this.dto }, new Map()) : value;
  }
}

/** Most DTOs only select fields, which pruning does without them. */
function altersValues(dto: Type, keys: Set<string>): boolean {
  const reached = new Set([dto]);
  for (const type of reached) {
    const plan = planOf(type);
    for (const key of [...keys, ...plan.exposed]) {
      const { name, transforms, exposed } = plan.field(key);
      if (name !== key || transforms.length || (exposed && key in type.prototype)) return true;
      const nested = nestedType(type, key, {});
      if (nested?.discriminator || (plan.field(key).type && CONVERSIONS.has(nested?.type))) return true;
      if (isAdoptive(nested?.type)) reached.add(nested.type);
    }
  }
  return false;
}

function nestedType(dto: Type, key: string, object: Fields): Declared | undefined {
  const { type } = planOf(dto).field(key);
  return type
    ? declaredBy(type, object, key)
    : { type: Reflect.getMetadata('design:type', dto.prototype as object, key) as Type };
}

/** Built-in types and value classes such as `Decimal` are not DTOs. */
function isAdoptive(type: Type | undefined): type is Type {
  return (
    typeof type === 'function' && (globalThis as Fields)[type.name] !== type && !('toJSON' in type.prototype)
  );
}

function adopt(value: unknown, declared: Declared, seen: Map<object, Map<Type, object>>): unknown {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value) || types.isSet(value))
    return [...(value as unknown[])].map((item) => adopt(item, declared, seen));
  const dto = subtypeOf(value, declared)?.value ?? declared.type;
  if (!isAdoptive(dto) || value instanceof dto || declared.isMap || types.isMap(value)) return value;
  const source = typeof (value as Fields).toJSON === 'function' ? toPlain(value) : value;
  if (!isFields(source)) return Array.isArray(source) ? adopt(source, declared, seen) : source;
  if (isSerialised(source, dto)) return source;

  const adopted = cached(seen, value, () => new Map<Type, object>());
  if (adopted.has(dto)) return adopted.get(dto);
  // The constructor is not run: its initialisers would invent values that the handler did not return.
  const instance = Object.create(dto.prototype as object) as Fields;
  adopted.set(dto, instance);
  const [own, target] = [planOf(classOf(source)), planOf(dto)];
  for (const key of new Set([...Object.keys(source), ...own.exposed])) {
    const { hidden, name, exposed, transforms } = own.field(key);
    if (hidden) continue;
    // A DTO mapped from the entity has copies of its decorators.
    const property = target.field(key).name === key ? name : key;
    const pending = target.field(property).transforms;
    const field = readField(source, key, {
      exposed,
      transforms: transforms.filter((step) => !pending.includes(step)),
    });
    const nested =
      typeof field === 'object' && !pending.length ? nestedType(dto, property, source) : undefined;
    defineField(instance, property, nested ? adopt(field, nested, seen) : field);
  }
  return instance;
}

/** It already has a field under its wire name, as when the handler called `instanceToPlain` itself. */
function isSerialised(source: Fields, dto: Type): boolean {
  const plan = planOf(dto);
  return (
    isPlain(source) &&
    plan.exposed.some((key) => !(key in source) && Object.hasOwn(source, plan.field(key).name))
  );
}
