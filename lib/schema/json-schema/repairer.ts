import { sizeOfJson } from '../../protocol/json-size.js';
import { McpError } from '../../protocol/mcp.error.js';
import type { ShapeLimits } from '../../protocol/message.parser.js';
import { type Fields, setField } from '../values.js';
import { parseExactly } from './parse-exactly.js';
import type { Shape } from './shape.js';
import type { Variant } from './variant.js';

/** A failed parse is slow, and arguments with this many are invalid anyway. */
const MAX_FAILURES = 1000;

/** Mends the slips that a model made in one call, where the schema leaves one reading. Copies only what it changes. */
export class Repairer {
  private parsedKeys = 0;
  private failures = 0;

  constructor(private readonly options: { dropNulls: boolean; textual: boolean; limits: ShapeLimits }) {}

  repair(value: unknown, shape: Shape, depth = 0): unknown {
    if (depth > this.options.limits.depth) return value;
    if (typeof value === 'string') return shape.takesAnyString ? value : this.text(value, shape, depth);
    if (typeof value !== 'object' || value === null || shape === shape.shapes.anything) return value;
    return Array.isArray(value)
      ? this.array(value, shape, depth)
      : this.object(value as Fields, shape, depth);
  }

  private text(text: string, shape: Shape, depth: number): unknown {
    if (shape.admits(text) || this.failures > MAX_FAILURES) return text;
    const parsed = this.parse(text, depth);
    if (parsed !== undefined && typeof parsed !== 'string' && shape.hasTypeOf(parsed)) {
      return this.repair(parsed, shape, depth);
    }
    const isLoneItem = this.options.textual && shape.arrays.length > 0 && text !== '';
    return isLoneItem ? this.array([text], shape, depth) : text;
  }

  /** The limits of a message do not see into its strings, so they are applied here, before anything is built. */
  private parse(text: string, depth: number): unknown {
    const { limits } = this.options;
    const size = sizeOfJson(text);
    // Left as text, it could pass the guards and be parsed by a later repair with a fresh count.
    if ((this.parsedKeys += size.keys) > limits.keys)
      throw McpError.invalidParams(
        `The JSON text in the arguments has more than ${limits.keys} keys and items.`,
      );
    const parsed = depth + size.depth > limits.depth ? undefined : parseExactly(text);
    if (parsed === undefined) this.failures++;
    return parsed;
  }

  private array(items: unknown[], shape: Shape, depth: number): unknown[] {
    if (!shape.arrays.length) return items;
    let result = items;
    for (let index = 0; index < items.length; index++) {
      const item = items[index];
      const repaired = this.repair(item, shape.item(index), depth + 1);
      if (repaired === item) continue;
      if (result === items) result = [...items];
      result[index] = repaired;
    }
    return result;
  }

  private object(fields: Fields, shape: Shape, depth: number): Fields {
    const variants = shape.candidates(fields);
    const only = variants.length === 1 ? variants[0] : undefined;
    let result = fields;
    for (const key in fields) {
      const value = fields[key];
      if (typeof value !== 'string' && typeof value !== 'object') continue;
      const member = only ? only.member(key) : sharedMember(variants, key, shape);
      if (!member) continue;
      const absent = this.isBlank(value, member) && isOptional(variants, key);
      const repaired = absent ? undefined : this.repair(value, member, depth + 1);
      if (repaired === value) continue;
      if (result === fields) result = { ...fields };
      if (absent) delete result[key];
      else setField(result, key, repaired);
    }
    return result;
  }

  private isBlank(value: unknown, shape: Shape): boolean {
    if (value === null) return this.options.dropNulls && !shape.nullable;
    return this.options.textual && value === '' && !shape.admits(value);
  }
}

/** With several variants still possible, a value that any of them accepts must stay as it is. */
function sharedMember(variants: Variant[], key: string, { shapes }: Shape): Shape | undefined {
  const members = variants.flatMap(
    (variant) => variant.member(key) ?? (variant.sealed ? [] : shapes.anything),
  );
  return members.length ? shapes.union(members) : undefined;
}

function isOptional(variants: Variant[], key: string): boolean {
  return variants.some(({ properties, required }) => properties.has(key) && !required.has(key));
}
