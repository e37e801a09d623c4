import type { Type } from '@nestjs/common';
import { TransformationType, type TransformFnParams, type TypeMetadata } from 'class-transformer';
import { transformerMetadata as metadata } from '../transformer-metadata.js';
import { cached, type Fields } from '../values.js';
import { gettersOf } from './entities.js';
import { type IsFinal, isSpent } from './spent-transforms.js';

const TO_PLAIN = TransformationType.CLASS_TO_PLAIN;
const MAX_CACHED_KEYS = 1000;

/** class-transformer also converts to these types on the way out. */
export const CONVERSIONS = new Map<unknown, (value: unknown) => unknown>([
  [String, String],
  [Number, Number],
  [Boolean, Boolean],
  [Date, (value) => new Date(value as string)],
]);

type Step = (params: TransformFnParams) => unknown;

interface FieldPlan {
  hidden: boolean;
  /** The key on the wire. */
  name: string;
  exposed: boolean;
  transforms: Step[];
  /** The transforms and the name that apply only on the way out, where others also apply on the way in. */
  outbound?: { transforms: Step[]; name: string };
  type: TypeMetadata | undefined;
}

/**
 * What class-transformer's decorators say about writing an object. Where the object's class is not the declared
 * one both apply, so that neither's `@Exclude` is lost.
 */
class ClassPlan {
  /** Keys to write even if they are not own properties: getters and methods. */
  readonly exposed: string[];
  readonly getters: string[];
  private readonly fields = new Map<string, FieldPlan>();

  constructor(private readonly classes: Type[]) {
    this.exposed = [...new Set(classes.flatMap((type) => metadata.getExposedProperties(type, TO_PLAIN)))];
    this.getters = gettersOf(classes[0]!).filter((key) => !this.field(key).hidden);
  }

  field(key: string): FieldPlan {
    let field = this.fields.get(key);
    if (field) return field;
    field = this.plan(key);
    // An object used as a dictionary has no end of keys.
    if (this.fields.size < MAX_CACHED_KEYS) this.fields.set(key, field);
    return field;
  }

  /** Whether a key may appear on the wire, as a field's own name or as the name that one is exposed under. */
  writes(name: string): boolean {
    return (
      !this.field(name).hidden ||
      this.exposed.some((key) => this.field(key).name === name && !this.field(key).hidden)
    );
  }

  private plan(key: string): FieldPlan {
    const field: FieldPlan = {
      hidden: false,
      name: key,
      exposed: this.exposed.includes(key),
      transforms: [],
      outbound: undefined,
      type: undefined,
    };
    const outbound = { transforms: [] as Step[], name: key };
    for (const type of this.classes) {
      const expose = metadata.findExposeMetadata(type, key)?.options;
      field.name = expose?.name || field.name;
      if (expose?.toPlainOnly) outbound.name = field.name;
      field.type = metadata.findTypeMetadata(type, key) ?? field.type;
      field.hidden ||=
        Boolean(expose?.groups?.length) ||
        metadata.getExcludedProperties(type, TO_PLAIN).includes(key) ||
        (metadata.getStrategy(type) === 'excludeAll' &&
          !metadata.getExposedProperties(type, TO_PLAIN).includes(key));
      const transforms = metadata
        .findTransformMetadatas(type, key, TO_PLAIN)
        .filter(
          ({ options, transformFn }) => !options?.groups?.length && !field.transforms.includes(transformFn),
        );
      field.transforms.push(...transforms.map(({ transformFn }) => transformFn));
      for (const { options, transformFn } of transforms)
        if (options?.toPlainOnly) outbound.transforms.push(transformFn);
    }
    if (outbound.transforms.length < field.transforms.length || outbound.name !== field.name)
      field.outbound = outbound;
    return field;
  }
}

// Derived from decorators alone, so apps that share a process can share it.
const plans = new WeakMap<object, WeakMap<object, ClassPlan>>();

export function planOf(own: Type, declared: Type = own): ClassPlan {
  return (
    plans.get(own)?.get(declared) ??
    cached(
      cached(plans, own, () => new WeakMap()),
      declared,
      () => new ClassPlan([...new Set([own, declared])]),
    )
  );
}

export function classOf(value: object): Type {
  const type = (Object.getPrototypeOf(value) as Fields | null)?.constructor;
  return typeof type === 'function' && type.prototype ? (type as Type) : Object;
}

/** The transforms that a field's value has yet to go through. */
export function dueTransforms(source: Fields, key: string, field: FieldPlan, isFinal?: IsFinal): Step[] {
  const { outbound, transforms } = field;
  return outbound && (isSpent(source, key) || isFinal?.(source)) ? outbound.transforms : transforms;
}

/** The value of a field as it is written: an exposed method is called, and `@Transform` is applied. */
export function readField(source: Fields, key: string, exposed: boolean, transforms: Step[]): unknown {
  const stored = source[key];
  let value = stored;
  try {
    for (const transform of transforms)
      value = transform({ value, key, obj: source, type: TO_PLAIN, options: {} });
  } catch (cause) {
    throw new Error(
      `The @Transform of ${classOf(source).name}.${key} failed on the result: ${String(cause)}. ` +
        'If it is meant for plainToInstance, mark it { toClassOnly: true }.',
      { cause },
    );
  }
  return exposed && typeof value === 'function' && value === stored ? value.call(source) : value;
}

/** What `@Type` says of the values in one field. */
export interface Declared {
  type: Type | undefined;
  discriminator?: TypeMetadata['options']['discriminator'];
  /** A plain object here stands for a `Map` of the type. */
  isMap?: boolean;
}

export function declaredBy(type: TypeMetadata, object: Fields, property: string): Declared {
  return {
    type: (type.typeFunction
      ? type.typeFunction({ newObject: {}, object, property })
      : type.reflectedType) as Type,
    discriminator: type.options?.discriminator,
    isMap: type.reflectedType === Map,
  };
}

export function subtypeOf(
  value: object,
  { discriminator }: Declared,
): { name: string; value: Type } | undefined {
  if (!discriminator) return undefined;
  const { subTypes, property } = discriminator;
  return (
    subTypes.find((subtype) => subtype.value === classOf(value)) ??
    subTypes.find((subtype) => subtype.name === (value as Fields)[property]) ??
    subTypes.find((subtype) => value instanceof subtype.value)
  );
}
