import type { Type } from '@nestjs/common';
import { TransformationType } from 'class-transformer';
import { types } from 'node:util';
import { isRecord } from '../../protocol/json.js';
import { readProperties } from '../dto/class-metadata.js';
import { withDocumented } from '../dto/output-model.js';
import { sortRules } from '../dto/rules/property-rules.js';
import { wireType } from '../dto/wire-type.js';
import { toPlain } from './serialize.js';
import { transformerMetadata } from '../transformer-metadata.js';
import { cached, type Fields, isPlain } from '../values.js';
import { CONVERSIONS, type Declared, declaredBy, planOf, subtypeOf } from './class-plan.js';
import { isSameRow, itemsOf } from './entities.js';
import { fillAdoptee } from './fill-adoptee.js';
import { adopteeOf, type IsFinal } from './spent-transforms.js';

interface Run {
  /** The instances made so far for each object, so that a cycle ends. */
  seen: Map<object, Map<Type, object>>;
  isFinal?: IsFinal;
}

const ignore = (): void => {};

/** Gives plain objects and entities the class of an output DTO, so that its decorators apply to them exactly once. */
export class DtoAdopter {
  /** For each class that the DTO reaches, its properties, and those of them that hold other DTOs. */
  private readonly surveyed = new Map<Type, { properties: Set<string>; nested: Map<string, Declared> }>();
  /** Most DTOs only select fields, which pruning does without them. */
  private altersValues = false;
  private usesGroups = false;

  constructor(private readonly dto: Type) {
    this.survey(dto);
  }

  /** `late` is after the interceptors, where a serialiser may have let a group's fields through on purpose. */
  adopt(value: unknown, late: boolean, isFinal?: IsFinal): unknown {
    const needed = this.altersValues || (this.usesGroups && !late);
    return needed ? this.value(value, { type: this.dto }, { seen: new Map(), isFinal }) : value;
  }

  private survey(dto: Type): void {
    if (this.surveyed.has(dto)) return;
    const nested = new Map<string, Declared>();
    const properties = readProperties(dto, 'output', {});
    this.surveyed.set(dto, { properties: new Set(properties.map(({ property }) => property)), nested });
    for (const meta of properties) {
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

      const hint = withDocumented(
        wireType(meta, sortRules(meta.rules), undefined, ignore),
        dto,
        meta,
        ignore,
      );
      const held = hint.items ?? hint;
      const classes = held.union?.variants.map((variant) => variant.dto) ?? (held.dto ? [held.dto] : []);
      if (!classes.length) continue;
      const isMap = hint.kind === 'object' && held !== hint;
      nested.set(property, { type: held.dto, discriminator: typed?.discriminator, isMap });
      for (const reached of classes) this.survey(reached);
    }
  }

  /** `entity` is what `value` was before the `toJSON()` of one of its parents. */
  private value(value: unknown, declared: Declared, run: Run, entity?: unknown): unknown {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value) || types.isSet(value)) {
      const entities = itemsOf(entity);
      return [...(value as unknown[])].map((item, index) =>
        this.value(item, declared, run, entities?.[index]),
      );
    }
    if (declared.isMap) {
      const entries = types.isMap(value) ? [...value] : Object.entries(value);
      return new Map(
        entries.map(([key, item]) => [key, this.value(item, { ...declared, isMap: false }, run)]),
      );
    }
    const dto = subtypeOf(value, declared)?.value ?? declared.type;
    if (!dto || value instanceof dto) return value;
    const source =
      types.isMap(value) || typeof (value as Fields).toJSON === 'function'
        ? toPlain(value, run.isFinal)
        : value;
    if (!isRecord(source)) return this.value(source, declared, run, value);
    if (isSerialised(source, dto)) return source;

    const instances = cached(run.seen, value, () => new Map<Type, object>());
    if (instances.has(dto)) return instances.get(dto);
    // The constructor is not run: its initialisers would invent values that the handler did not return.
    const instance = Object.create(adopteeOf(dto.prototype as object)) as Fields;
    instances.set(dto, instance);
    const { properties, nested } = this.surveyed.get(dto)!;
    const origin = isRecord(entity) && isSameRow(source, entity) ? entity : (value as Fields);
    fillAdoptee(instance, source, origin, {
      properties,
      isFinal: run.isFinal,
      adopt: (property, field, live) => {
        const held = nested.get(property);
        return held ? this.value(field, held, run, live) : field;
      },
    });
    return instance;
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
