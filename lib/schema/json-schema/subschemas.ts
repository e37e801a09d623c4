import { isRecord } from '../../protocol/json.js';
import type { JsonSchema } from '../schema.types.js';

const NAMED = new Set([
  'properties',
  'patternProperties',
  '$defs',
  'definitions',
  'dependentSchemas',
  'dependencies',
]);
const DIRECT = new Set([
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'contentSchema'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
]);

/** The keyword that holds a subschema, then its name or index if the keyword holds several. */
export type Step = [keyword: string, name?: string];

/** Copies a schema, replacing each direct subschema. Data such as `default` and `enum` is left alone. */
export function mapSubschemas(
  schema: JsonSchema,
  map: (child: JsonSchema, step: Step) => unknown,
): JsonSchema {
  const visit = (child: unknown, step: Step): unknown => (isRecord(child) ? map(child, step) : child);
  const copy = { ...schema };
  for (const [keyword, value] of Object.entries(schema)) {
    if (NAMED.has(keyword) && isRecord(value)) {
      const entries = Object.entries(value).map(([name, child]) => [name, visit(child, [keyword, name])]);
      copy[keyword] = Object.fromEntries(entries);
    } else if (DIRECT.has(keyword)) {
      copy[keyword] = Array.isArray(value)
        ? value.map((child, index) => visit(child, [keyword, String(index)]))
        : visit(value, [keyword]);
    }
  }
  return copy;
}

/** Every schema in a document, with the steps that lead to it. */
export function allSchemas(schema: JsonSchema, steps: Step[] = []): { schema: JsonSchema; steps: Step[] }[] {
  const found = [{ schema, steps }];
  mapSubschemas(schema, (child, step) => found.push(...allSchemas(child, [...steps, step])));
  return found;
}

export function isComposed(schema: JsonSchema): boolean {
  return ['$ref', 'allOf', 'anyOf', 'oneOf'].some((keyword) => keyword in schema);
}
