import type { Path } from '../issues.js';
import { cached, type Fields, setField } from '../values.js';
import type { JsonValidator } from './json-validator.js';
import type { Shape } from './shape.js';
import type { Variant } from './variant.js';

interface PruneListener {
  undeclared?(path: Path, key: string, variant: Variant): void;
  /** A string in an object or array. `path` leads to its parent. */
  text?(path: Path, key: PropertyKey, text: string, shape: Shape): void;
  /** The value is valid for no variant of a union, so it was cut to the nearest one. */
  unmatched?(path: Path): void;
}

interface Choice {
  variant: Variant;
  valid: boolean;
}

/** Cuts one JSON value down to what its schema declares, copying only what it changes. */
export class Pruner {
  /** The keys and items that it has looked at. */
  visited = 0;
  private readonly path: PropertyKey[] = [];

  constructor(
    private readonly validator: JsonValidator,
    private readonly listener: PruneListener,
    /** Remembered, because trying the variants of nested unions would otherwise take exponential time. */
    private readonly choices = new Map<object, Map<Shape, Choice>>(),
  ) {}

  prune(value: unknown, shape: Shape): unknown {
    if (typeof value !== 'object' || value === null || shape === shape.shapes.anything) return value;
    const variants = Array.isArray(value) ? shape.arrays : shape.candidates(value as Fields);
    if (variants.length < 2) return variants[0] ? this.cut(value, variants[0]) : value;
    const choices = cached(this.choices, value, () => new Map<Shape, Choice>());
    const { variant, valid } = cached(choices, shape, () => this.choose(value, shape, variants));
    if (!valid) this.listener.unmatched?.(this.path);
    return this.cut(value, variant);
  }

  /** The valid variant that declares most of the value's keys. */
  private choose(value: object, shape: Shape, variants: Variant[]): Choice {
    const keys = Array.isArray(value) ? [] : Object.keys(value);
    const scored = variants
      .map((variant) => ({ variant, score: keys.filter((key) => variant.properties.has(key)).length }))
      .sort((a, b) => b.score - a.score);
    // A value that looks like a declared object must not escape whole through a variant that declares nothing.
    const ranked = scored.filter(({ variant }) => !variant.freeForm || scored[0]!.score === 0);
    const trial = new Pruner(this.validator, {}, this.choices);
    const match = ranked.find(({ variant }) => {
      const cut = trial.cut(value, variant);
      return variant.parts.every((part) => this.validator.accepts(shape.shapes.index.pointerTo(part), cut));
    });
    return { variant: (match ?? scored[0]!).variant, valid: match !== undefined };
  }

  private cut(value: object, variant: Variant): unknown {
    if (!Array.isArray(value)) return this.cutFields(value as Fields, variant);
    this.visited += value.length;
    const items = value.map((item, index) => this.child(item, variant.item(index), index));
    return items.every((item, index) => item === value[index]) ? value : items;
  }

  private cutFields(fields: Fields, variant: Variant): Fields {
    let result = fields;
    for (const key in fields) {
      this.visited++;
      const member = variant.member(key);
      const field = fields[key];
      if (!member) this.listener.undeclared?.(this.path, key, variant);
      const dropped =
        !member || field === undefined || (field === null && !member.nullable && !variant.required.has(key));
      const kept = dropped ? undefined : this.child(field, member, key);
      if (!dropped && kept === field) continue;
      if (result === fields) result = { ...fields };
      if (dropped) delete result[key];
      else setField(result, key, kept);
    }
    return result;
  }

  private child(value: unknown, shape: Shape, key: PropertyKey): unknown {
    if (typeof value === 'string') this.listener.text?.(this.path, key, value, shape);
    if (typeof value !== 'object') return value;
    this.path.push(key);
    const pruned = this.prune(value, shape);
    this.path.pop();
    return pruned;
  }
}
