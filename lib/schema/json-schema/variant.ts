import type { JsonSchema } from '../schema.types.js';
import type { Fields } from '../values.js';
import { compilePattern } from './pattern.js';
import type { Subschema } from './schema-index.js';
import type { Shape, Shapes } from './shape.js';

const TYPES = ['null', 'boolean', 'number', 'string', 'array', 'object'];

export function typeOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** One alternative of a shape: the keywords of all its parts apply together. */
export class Variant {
  readonly types: string[];
  /** The only values allowed, where the schema lists them. */
  readonly constants: unknown[] | undefined;
  readonly required: Set<string>;
  /** The schema itself refuses undeclared keys. */
  readonly sealed: boolean;
  /** The schema says nothing about keys. */
  readonly freeForm: boolean;
  private readonly additional: Subschema[];
  private readonly patterns: { pattern: RegExp; schema: Subschema }[];
  private declared?: Map<string, Shape>;
  private others?: Shape;
  private items?: Shape[];

  constructor(
    readonly parts: JsonSchema[],
    private readonly shapes: Shapes,
  ) {
    const lists = parts.flatMap((part) =>
      'const' in part ? [[part.const]] : part.enum ? [part.enum as unknown[]] : [],
    );
    this.constants = lists[0];
    this.types = TYPES.filter(
      (type) =>
        parts.every((part) => allowsType(part, type)) &&
        lists.every((list) => list.some((value) => typeOf(value) === type)),
    );
    this.required = new Set(parts.flatMap((part) => part.required ?? []));
    this.additional = parts.flatMap(
      (part) => (part.additionalProperties ?? part.unevaluatedProperties ?? []) as Subschema[],
    );
    this.patterns = parts
      .flatMap((part) => Object.entries((part.patternProperties ?? {}) as Record<string, Subschema>))
      .map(([pattern, schema]) => ({ pattern: compilePattern(pattern), schema }));
    this.sealed = this.additional.includes(false);
    this.freeForm = !this.additional.length && !parts.some((part) => part.properties);
  }

  get properties(): Map<string, Shape> {
    return (this.declared ??= this.collectProperties());
  }

  admits(value: unknown): boolean {
    const type = typeOf(value);
    if (!this.types.includes(type)) return false;
    return !this.constants || type === 'object' || type === 'array' || this.constants.includes(value);
  }

  /** The value has the required keys, and no tag that rules this variant out. */
  resembles(value: Fields): boolean {
    for (const key of this.required) {
      if (value[key] === undefined) return false;
      const shape = this.properties.get(key);
      if (shape?.variants.every(({ constants }) => constants) && !shape.admits(value[key])) return false;
    }
    return true;
  }

  /** Undefined for a key that is neither declared nor expressly allowed. */
  member(key: string): Shape | undefined {
    const shape = this.properties.get(key) ?? this.undeclared(key);
    return shape?.variants.length ? shape : undefined;
  }

  item(index: number): Shape {
    this.items ??= this.collectItems();
    return this.items[Math.min(index, this.items.length - 1)]!;
  }

  private undeclared(key: string): Shape | undefined {
    const matching = this.patterns.filter(({ pattern }) => pattern.test(key));
    if (matching.length) return this.shapes.intersection(matching.map(({ schema }) => schema));
    if (this.additional.length) return (this.others ??= this.shapes.intersection(this.additional));
    return this.freeForm || this.required.has(key) ? this.shapes.anything : undefined;
  }

  private collectProperties(): Map<string, Shape> {
    const properties = new Map<string, Shape>();
    for (const key of this.parts.flatMap((part) => Object.keys(part.properties ?? {}))) {
      const declaring = this.parts.filter((part) => Object.hasOwn(part.properties ?? {}, key));
      properties.set(key, this.shapes.intersection(declaring.map((part) => part.properties![key]!)));
    }
    // Conditions are not evaluated: a key that only a branch declares may have the shape of any branch.
    const branches = this.parts
      .flatMap((part) => [part.then, part.else, ...Object.values((part.dependentSchemas ?? {}) as Fields)])
      .flatMap((branch) => (branch ? this.shapes.intersection([branch as Subschema]).objects : []))
      .filter((branch) => !branch.parts.some((part) => this.parts.includes(part)));
    for (const key of branches.flatMap((branch) => [...branch.properties.keys()])) {
      if (properties.has(key)) continue;
      properties.set(key, this.shapes.union(branches.flatMap((branch) => branch.properties.get(key) ?? [])));
    }
    return properties;
  }

  /** One shape for each tuple position, then one for the rest. Draft-07 writes tuples in `items`. */
  private collectItems(): Shape[] {
    const layouts = this.parts.map((part) => {
      const [prefix = [], rest = part.unevaluatedItems ?? true] = Array.isArray(part.items)
        ? [part.items, part.additionalItems]
        : [part.prefixItems, part.items];
      return { prefix: prefix as Subschema[], rest: rest as Subschema };
    });
    const length = Math.max(0, ...layouts.map(({ prefix }) => prefix.length)) + 1;
    return Array.from({ length }, (_, index) =>
      this.shapes.intersection(
        layouts.map(({ prefix, rest }) => prefix[index] ?? rest).filter((item) => item !== true),
      ),
    );
  }
}

function allowsType(schema: JsonSchema, type: string): boolean {
  if (schema.type === undefined || (type === 'null' && schema.nullable === true)) return true;
  return [schema.type].flat().some((name) => name === type || (name === 'integer' && type === 'number'));
}
