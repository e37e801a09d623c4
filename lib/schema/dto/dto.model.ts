import type { Type } from '@nestjs/common';
import type { JsonSchema } from '../schema.types.js';
import type { Fields } from '../values.js';
import type { Rule } from './rules/rule.js';

export type Kind = 'any' | 'string' | 'number' | 'integer' | 'boolean' | 'date' | 'array' | 'object';

/** A test with no side effects, and what to tell the client when it fails. */
export interface Check {
  test: (value: never) => boolean;
  message: (value: unknown) => string;
}

/** A value's type on the wire, as one source (a rule, `@Type`, swagger, reflection) states it. */
export interface Hint {
  kind: Kind;
  /** The elements of an array, or the values of an object with free keys. */
  items?: Hint;
  dto?: Type;
  /** Classes whose fields are added to those of `dto`, or replace them. */
  additions?: Type[];
  union?: Union<Type>;
  /** A union with no tag, which only a result can have. */
  anyOf?: Hint[];
  collection?: 'map' | 'set';
  values?: readonly unknown[];
  format?: string;
  note?: string;
  raw?: JsonSchema;
}

export interface Union<T> {
  tag: string;
  keepTag: boolean;
  /** The tag is a field of the enclosing object. */
  isOutside?: boolean;
  variants: { name: string; dto: T }[];
}

/** The one description of a value from which both its schema and its validator are made. */
export interface WireShape extends Pick<Hint, 'kind' | 'collection' | 'raw'> {
  items?: WireShape;
  dto?: DtoModel;
  union?: Union<DtoModel>;
  anyOf?: WireShape[];
  keywords: JsonSchema;
  checks: Check[];
  /** Rules that the keywords do not state, for the description. */
  notes: string[];
}

export type Condition = (object: object, value: unknown) => unknown;

export interface FieldModel {
  property: string;
  /** The name on the wire. */
  key: string;
  shape: WireShape;
  required: boolean;
  nullable: boolean;
  /** Title, description, examples, default and the like. */
  annotations: JsonSchema;
  validation?: FieldValidation;
  transform?: (value: unknown, source: Fields) => unknown;
  /** class-transformer runs the transform of an `@Expose`d property even when its key is missing. */
  transformsMissing?: boolean;
  /** The value is checked against the schema and not built: a pipe or a transform builds it, or nothing does. */
  keepsWireValue?: boolean;
}

export interface FieldValidation {
  property: string;
  key: string;
  conditions: Condition[];
  /** Every rule, for a value that the shape has not seen: a default, a null or the result of a transform. */
  rules: Rule[];
  /** The rules that need the finished instance. */
  deferred: Rule[];
  /** Under `@ValidateNested`: finds the rules of the value's class. */
  nested?: ModelOf;
  /** The value is a plain object whose values take the `each` rules. */
  record: boolean;
}

export interface DtoModel {
  type: Type<object>;
  fields: FieldModel[];
  /** Properties that have rules and that a client cannot set, such as getters. */
  hidden: FieldValidation[];
  problems: string[];
}

export type ModelOf = (type: Type) => DtoModel;

/** Records why a property can never work, and the fix. */
export type Report = (problem: string) => void;
