import type { JsonSchema } from '../schema.types.js';
import { shapeOf } from './shape.js';
import { isComposed } from './subschemas.js';
import type { Variant } from './variant.js';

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

  const forms = variants.map(describeForm).join(' or ');
  return { ...flat, description: `${root.description ?? ''} Send one of: ${forms}.`.trim() };
}

/** Such as `{ kind: "card", number, holder? }`. */
function describeForm({ properties, required }: Variant): string {
  const keys = [...properties].map(([key, { variants }]) => {
    const constants = variants.length === 1 ? variants[0]!.constants : undefined;
    const tag = constants ? `: ${constants.map((value) => JSON.stringify(value)).join(' | ')}` : '';
    return `${key}${required.has(key) ? '' : '?'}${tag}`;
  });
  return `{ ${keys.join(', ')} }`;
}
