import type { JsonSchema } from '../schema.types.js';
import { SchemaIndex } from './schema-index.js';
import { allSchemas, isComposed, mapSubschemas } from './subschemas.js';

/** The formats that hosts accept. They refuse a pattern with a lookaround too. */
export const HOST_FORMATS = new Set([
  'date-time',
  'time',
  'date',
  'duration',
  'email',
  'hostname',
  'ipv4',
  'ipv6',
  'uuid',
]);
export const LOOKAROUND = /\(\?<?[=!]/;

/** Rewrites a library's JSON Schema in the subset that hosts accept. The library still does the validating. */
export function toHostSchema(root: JsonSchema): JsonSchema {
  const index = new SchemaIndex(root);
  const referenced = (schema: JsonSchema): JsonSchema[] =>
    allSchemas(schema).flatMap(({ schema: node }) => (index.target(node) || []) as JsonSchema[]);
  const isRecursive = (schema: JsonSchema): boolean => {
    const reached = new Set(referenced(schema));
    for (const next of reached) referenced(next).forEach((target) => reached.add(target));
    return reached.has(schema);
  };

  const rewrite = (schema: JsonSchema, intersected: boolean): JsonSchema => {
    const { $schema, $ref, $defs, ...own } = schema;
    const target = index.target(schema);
    if (typeof target === 'object' && !isRecursive(target))
      return rewrite({ ...target, ...own }, intersected);
    const kept = Object.entries(($defs ?? {}) as Record<string, JsonSchema>).filter(([, def]) =>
      isRecursive(def),
    );
    const node = {
      ...own,
      ...($ref ? { $ref } : {}),
      ...(kept.length ? { $defs: Object.fromEntries(kept) } : {}),
    };
    const mapped = mapSubschemas(node, (child, [keyword]) =>
      rewrite(child, intersected || keyword === 'allOf'),
    );
    return simplify(mapped, intersected);
  };
  return rewrite(root, false);
}

function simplify(node: JsonSchema, intersected: boolean): JsonSchema {
  if ('const' in node) node.enum = [node.const];
  delete node.const;
  if (!HOST_FORMATS.has(node.format as string)) delete node.format;
  if (typeof node.pattern === 'string' && LOOKAROUND.test(node.pattern)) delete node.pattern;
  if (node.type === 'array') node.items ??= {};
  // One side of an intersection must let the other side's keys through.
  if (intersected && node.additionalProperties === false) delete node.additionalProperties;
  if (!intersected && node.properties && !isComposed(node)) node.additionalProperties ??= false;
  if (typeof node.type !== 'object' || node.anyOf) return node;
  const { type: types, ...rest } = node;
  return { ...rest, anyOf: types.map((type) => ({ type })) };
}
