import type { Type } from '@nestjs/common';
import { TransformationType } from 'class-transformer';
import { types } from 'node:util';
import { isRecord } from '../../protocol/json.js';
import { readProperties } from '../dto/class-metadata.js';
import { sortRules } from '../dto/rules/property-rules.js';
import { wireType } from '../dto/wire-type.js';
import { toPlain } from './serialize.js';
import { transformerMetadata } from '../transformer-metadata.js';
import { cached, defineField, type Fields, isPlain } from '../values.js';
import {
  classOf,
  CONVERSIONS,
  type Declared,
  declaredBy,
  planOf,
  readField,
  subtypeOf,
} from './class-plan.js';

/** The instances made so far for each object, so that a cycle ends. */
type Seen = Map<object, Map<Type, object>>;

/** Gives plain objects and entities the class of an output DTO, so that its decorators apply to them exactly once. */
export class DtoAdopter {
  /** For each class that the DTO reaches, the properties that hold other DTOs. */
  private readonly nested = new Map<Type, Map<string, Declared>>();
  /** Most DTOs only select fields, which pruning does without them. */
  private altersValues = false;
  private usesGroups = false;

  constructor(private readonly dto: Type) {
    this.survey(dto);
  }

  /** `late` is after the interceptors, where a serialiser may have let a group's fields through on purpose. */
  adopt(value: unknown, late = false): unknown {
    const needed = this.altersValues || (this.usesGroups && !late);
    return needed ? this.value(value, { type: this.dto }, new Map()) : value;
  }

  private survey(dto: Type): void {
    if (this.nested.has(dto)) return;
    const nested = new Map<string, Declared>();
    this.nested.set(dto, nested);
    for (const meta of readProperties(dto, 'output', {})) {
      const { property } = meta;
      const { name, transforms, exposed, type } = planOf(dto).field(property);
      const typed = type && declaredBy(type, {}, property);
      const computed = exposed && property in dto.prototype;
      const converted = transforms.length > 0 || CONVERSIONS.has(typed?.type);
      this.altersValues ||= name !== property || computed || converted || typed?.discriminator !== undefined;
      this.usesGroups ||=
        meta.restricted ||
        transformerMetadata.findTransformMetadatas(dto, property, TransformationType.CLASS_TO_PLAIN).length >
          0;
      if (transforms.length) continue;

      const hint = wireType(meta, sortRules(meta.rules), undefined, () => {});
      const held = hint.items ?? hint;
      const classes = held.union?.variants.map((variant) => variant.dto) ?? (held.dto ? [held.dto] : []);
      if (!classes.length) continue;
      const isMap = hint.kind === 'object' && held !== hint;
      nested.set(property, { type: held.dto, discriminator: typed?.discriminator, isMap });
      for (const reached of classes) this.survey(reached);
    }
  }

  private value(value: unknown, declared: Declared, seen: Seen): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value) || types.isSet(value)) {
      return [...(value as unknown[])].map((item) => this.value(item, declared, seen));
    }
    if (declared.isMap) {
      const entries = types.isMap(value) ? [...value] : Object.entries(value);
      return new Map(
        entries.map(([key, item]) => [key, this.value(item, { ...declared, isMap: false }, seen)]),
      );
    }
    const dto = subtypeOf(value, declared)?.value ?? declared.type;
    if (!dto || value instanceof dto) return value;
    const source =
      types.isMap(value) || typeof (value as Fields).toJSON === 'function' ? toPlain(value) : value;
    if (!isRecord(source)) return this.value(source, declared, seen);
    if (isSerialised(source, dto)) return source;

    const instances = cached(seen, value, () => new Map<Type, object>());
    if (instances.has(dto)) return instances.get(dto);
    // The constructor is not run: its initialisers would invent values that the handler did not return.
    const instance = Object.create(dto.prototype as object) as object;
    instances.set(dto, instance);
    this.fill(instance, dto, source, seen);
    return instance;
  }

  private fill(instance: object, dto: Type, source: Fields, seen: Seen): void {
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
      const nested = this.nested.get(dto)?.get(property);
      defineField(instance, property, nested ? this.value(field, nested, seen) : field);
    }
  }
}

/** It already has a field under its wire name, as when the handler called `instanceToPlain` itself. */
function isSerialised(source: Fields, dto: Type): boolean {
  const plan = planOf(dto);
  return (
    isPlain(source) &&
    plan.exposed.some((key) => !(key in source) && Object.hasOwn(source, plan.field(key).name))
  );
}
