import type { JsonSchema } from '../schema.types.js';
import { SchemaIndex } from './schema-index.js';
import { shapeOf } from './shape.js';
import { allSchemas, mapSubschemas } from './subschemas.js';

const FORMATS = new Set([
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
const LOOKAROUND = /\(\?<?[=!]/;

export function isComposed(schema: JsonSchema): boolean {
  return ['$ref', 'allOf', 'anyOf', 'oneOf'].some((keyword) => keyword in schema);
}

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
  if (!FORMATS.has(node.format as string)) delete node.format;
  if (typeof node.pattern === 'string' && LOOKAROUND.test(node.pattern)) delete node.pattern;
  if (node.type === 'array') node.items ??= {};
  // One side of an intersection must let the other side's keys through.
  if (intersected && node.additionalProperties === false) delete node.additionalProperties;
  if (!intersected && node.properties && !isComposed(node)) node.additionalProperties ??= false;
  if (typeof node.type !== 'object' || node.anyOf) return node;
  const { type: types, ...rest } = node;
  return { ...rest, anyOf: types.map((type) => ({ type })) };
}

/** Hosts refuse a combinator at the root, so its variants become one object. Undefined if one is not an object. */
export function toObjectRoot(root: JsonSchema): JsonSchema | undefined {
  const { variants } = shapeOf(root);
  if (!variants.length || variants.some(({ types }) => types.join() !== 'object')) return undefined;
  if (!isComposed(root)) return { ...root, properties: root.properties ?? {} };

  const { $ref, allOf, anyOf, oneOf, ...rest } = root;
  const declared = variants.flatMap(({ parts }) =>
    parts.flatMap((part) => Object.entries(part.properties ?? {})),
  );
  const properties = Object.fromEntries(
    declared.map(([key]) => {
      const forms = declared
        .filter(([name]) => name === key)
        .map(([, form]) => [JSON.stringify(form), form] as const);
      const distinct = [...new Map(forms).values()];
      return [key, distinct.length === 1 ? distinct[0]! : { anyOf: distinct }];
    }),
  );
  const required = Object.keys(properties).filter((key) =>
    variants.every((variant) => variant.required.has(key)),
  );
  const closed = variants.every((variant) => variant.member('') === undefined);
  const flat = { ...rest, type: 'object', properties, required, additionalProperties: !closed };
  if (variants.length === 1) return flat;

  const forms = variants.map(({ properties, required }) => {
    const keys = [...properties].map(
      ([
        key,
        {
          variants: [first, second],
        },
      ]) => {
        const tag =
          first?.constants && !second
            ? `: ${first.constants.map((value) => JSON.stringify(value)).join(' | ')}`
            : '';
        return `${key}${required.has(key) ? '' : '?'}${tag}`;
      },
    );
    return `{ ${keys.join(', ')} }`;
  });
  return { ...flat, description: `${root.description ?? ''} Send one of: ${forms.join(' or ')}.`.trim() };
}
