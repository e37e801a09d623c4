import { TransformationType } from 'class-transformer';
import type { Fields } from '../values.js';
import type { PropertyMetadata } from './class-metadata.js';
import type { FieldModel, Hint } from './dto.model.js';
import { attempt } from './rule.js';

type Transform = NonNullable<FieldModel['transform']>;

/**
 * Joins a property's `@Transform`s, and finds what they expect. Those written for a query string, such as
 * `value === 'true'` or `value.split(',')`, give a wrong result for the JSON value, so they are tried at boot.
 */
export function inputTransform(meta: PropertyMetadata, hint: Hint): { hint: Hint; transform?: Transform } {
  if (!meta.transforms.length) return { hint };
  const { property: key, transforms } = meta;
  const transform: Transform = (input, obj) =>
    transforms.reduce(
      (value, { transformFn }) =>
        transformFn({ value, key, obj, type: TransformationType.PLAIN_TO_CLASS, options: {} }),
      input,
    );
  const probe = (value: unknown): unknown => attempt(() => transform(value, { [meta.key]: value }));

  if (hint.kind === 'boolean' && (probe(true) !== true || probe(false) !== false)) {
    const words = [
      ['true', 'false'],
      ['1', '0'],
    ].find(([yes, no]) => probe(yes) === true && probe(no) === false);
    const viaText: Transform = (value, obj: Fields) => {
      const text = typeof value === 'boolean' ? words?.[value ? 0 : 1] : value;
      return transform(text, { ...obj, [meta.key]: text });
    };
    return { hint, transform: words ? viaText : transform };
  }
  if (hint.kind === 'array' && !meta.field?.type && !isFlatList(probe([]))) {
    if (Array.isArray(probe('[]'))) return { hint: { kind: 'string' }, transform };
  }
  return { hint, transform };
}

const isFlatList = (value: unknown): boolean =>
  value instanceof Set || (Array.isArray(value) && !value.some(Array.isArray));
