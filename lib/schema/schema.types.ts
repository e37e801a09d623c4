import type { PipeTransform, Type } from '@nestjs/common';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { ShapeLimits } from '../protocol/message.parser.js';
import type { IsFinal } from './serialization/spent-transforms.js';

export interface JsonSchema {
  type?: string | readonly string[];
  title?: string;
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: readonly string[];
  items?: JsonSchema;
  [keyword: string]: unknown;
}

/** A DTO class, a Standard Schema (zod and others) or a raw JSON Schema. */
export type SchemaSource<T = unknown> = Type<T> | StandardSchemaV1<unknown, T> | JsonSchema;

/** As `SchemaSource`, and `[Dto]` for a list. */
export type OutputSource = SchemaSource | readonly [Type];

/** What class-validator cannot say about a field. */
export interface FieldOptions {
  description?: string;
  title?: string;
  examples?: readonly unknown[];
  /** The wire type, where rules and reflection do not tell: `String`, `Date`, `[Number]`, `() => Dto`, or a JSON Schema. */
  type?: FieldType | (() => FieldType);
  /** Publishes and accepts `null`. */
  nullable?: boolean;
  /** Mirrors the value in the `Mcp-Param-<header>` HTTP header (`x-mcp-header`). */
  header?: string;
}

type FieldType = Type | readonly [Type] | JsonSchema;

export interface ArgOptions extends FieldOptions {
  optional?: boolean;
}

/** One named method parameter that becomes a property of the input. */
export interface ArgSpec {
  name: string;
  /** The parameter's `design:paramtypes` entry. */
  reflectedType: unknown;
  options: ArgOptions;
  /** Read for what they say about the type. The caller runs them. */
  pipes: readonly (PipeTransform | Type<PipeTransform>)[];
}

/** The options of a `ValidationPipe` that select properties, rules and transforms. */
export interface RuleSelection {
  groups?: string[];
  always?: boolean;
  strictGroups?: boolean;
  /** Only `@IsDefined` demands a value. */
  skipMissing?: boolean;
  /** class-transformer's groups. */
  transformGroups?: string[];
  /** A property needs `@Expose`. */
  exposedOnly?: boolean;
  excludePrefixes?: string[];
  /** A reflected type counts as `@Type`. */
  implicit?: boolean;
}

export interface InputSpec {
  /** Each takes its own properties of one flat object. A source that is not a DTO must be the only source. */
  sources: readonly SchemaSource[];
  args: readonly ArgSpec[];
  /** One for each source, then one for each arg, since a parameter may have a pipe of its own. */
  rules?: readonly (RuleSelection | undefined)[];
  /** The protocol sends these values as strings (prompts, URI templates), so they are parsed even with repairs off. */
  textual?: boolean;
}

export interface Issue {
  /** Such as `lines[2].sku`; empty for the root. */
  path: string;
  /** The rule that failed, and what would be accepted. */
  message: string;
}

export type Checked<T> = { value: T; issues?: undefined } | { issues: Issue[] };

export interface InputSchema {
  readonly jsonSchema: JsonSchema;
  /** Applies the schema-directed repairs. Runs no user code, never changes its argument, and throws only past a limit. */
  repair(args: Record<string, unknown>): Record<string, unknown>;
  /**
   * Validates repaired arguments without changing them, and yields one value for each source, then one for each arg.
   * Returns a promise only where a rule is asynchronous.
   */
  check(args: Record<string, unknown>): Checked<unknown[]> | Promise<Checked<unknown[]>>;
}

export interface OutputSchema {
  readonly jsonSchema: JsonSchema;
  /**
   * Turns the handler's own return value into the output DTO. Call it before interceptors run: once
   * `ClassSerializerInterceptor` has made a plain object, nothing tells whether `@Transform` was applied to it.
   */
  adopt(returned: unknown, isFinal?: IsFinal): unknown;
  /**
   * Serialises a handler's value, drops what the schema does not declare, checks the rest, and yields JSON text.
   * `adopted` says that the value has been through `adopt`, and perhaps through interceptors since.
   */
  stringify(value: unknown, adopted?: boolean, isFinal?: IsFinal): Checked<string> | Promise<Checked<string>>;
}

export interface SchemaSettings {
  repair: boolean;
  /** Checking stops after this many issues. */
  maxIssues: number;
  /** Bounds what repairs may parse. */
  limits: ShapeLimits;
}
