import type { JsonSchema } from '../schema.types.js';
import { cached, type Fields } from '../values.js';
import { SchemaIndex, type Subschema } from './schema-index.js';
import { typeOf, Variant } from './variant.js';

/** What may stand at one place in a value: any one of some variants, with references and combinators resolved. */
export class Shape {
  readonly objects: Variant[];
  readonly arrays: Variant[];
  readonly nullable: boolean;
  /** Every string has the right type here. */
  readonly takesAnyString: boolean;
  private readonly members = new Map<string, Shape>();

  constructor(
    readonly variants: Variant[],
    readonly shapes: Shapes,
  ) {
    this.objects = variants.filter(({ types }) => types.includes('object'));
    this.arrays = variants.filter(({ types }) => types.includes('array'));
    this.nullable = this.admits(null);
    this.takesAnyString = variants.some(({ types, constants }) => types.includes('string') && !constants);
  }

  /** Judges by type and by `enum` or `const` only. */
  admits(value: unknown): boolean {
    return this.variants.some((variant) => variant.admits(value));
  }

  hasTypeOf(value: unknown): boolean {
    return this.variants.some(({ types }) => types.includes(typeOf(value)));
  }

  /** The object variants that the value's keys and tags leave possible, or all of them if they leave none. */
  candidates(value: Fields): Variant[] {
    if (this.objects.length < 2) return this.objects;
    const possible = this.objects.filter((variant) => variant.resembles(value));
    return possible.length ? possible : this.objects;
  }

  /** What any variant has under this key, or undefined if all of them leave it out. */
  member(key: string): Shape | undefined {
    if (this.objects.length === 1) return this.objects[0]?.member(key);
    const known = this.members.get(key);
    if (known) return known;
    const found = this.objects.flatMap((variant) => variant.member(key) ?? []);
    const member = found.length ? this.shapes.union(found) : undefined;
    if (member && this.objects.some(({ properties }) => properties.has(key))) this.members.set(key, member);
    return member;
  }

  item(index: number): Shape {
    const { arrays } = this;
    return arrays.length === 1
      ? arrays[0]!.item(index)
      : this.shapes.union(arrays.map((array) => array.item(index)));
  }
}

/** The shapes of one schema document. Each is built on first use and once, so recursion ends. */
export class Shapes {
  readonly index: SchemaIndex;
  readonly anything: Shape;
  private readonly ids = new Map<unknown, number>();
  private readonly built = new Map<string, Shape>();

  constructor(root: JsonSchema) {
    this.index = new SchemaIndex(root);
    this.anything = this.intersection([]);
  }

  intersection(schemas: Subschema[]): Shape {
    return cached(this.built, this.keyOf(schemas, '&'), () => {
      const variants = this.expand(schemas, []).map((parts) => new Variant(parts, this));
      return new Shape(variants, this);
    });
  }

  union(shapes: Shape[]): Shape {
    if (shapes.length === 1) return shapes[0]!;
    const distinct = [...new Set(shapes)];
    return cached(this.built, this.keyOf(distinct, '|'), () => {
      return new Shape([...new Set(distinct.flatMap(({ variants }) => variants))], this);
    });
  }

  /** Rewrites "all of these" as alternatives, each a list of schemas whose own keywords all apply. */
  private expand(pending: Subschema[], parts: JsonSchema[]): JsonSchema[][] {
    const [schema, ...rest] = pending;
    if (schema === undefined) return [parts];
    if (schema === false) return [];
    if (schema === true || parts.includes(schema)) return this.expand(rest, parts);
    const { allOf = [], anyOf = [true], oneOf = [true] } = schema as Record<string, Subschema[] | undefined>;
    const shared = [this.index.target(schema) ?? true, ...allOf, ...rest];
    return anyOf.flatMap((any) =>
      oneOf.flatMap((one) => this.expand([any, one, ...shared], [...parts, schema])),
    );
  }

  private keyOf(members: unknown[], operator: string): string {
    return (
      operator +
      members
        .map((member) => cached(this.ids, member, () => this.ids.size))
        .sort()
        .join()
    );
  }
}

export function shapeOf(schema: JsonSchema): Shape {
  return new Shapes(schema).intersection([schema]);
}
