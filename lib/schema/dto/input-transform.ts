import { TransformationType } from 'class-transformer';
import { isRecord } from '../../protocol/json.js';
import type { Fields } from '../values.js';
import { attempt } from './attempt.js';
import type { PropertyMetadata } from './class-metadata.js';
import type { FieldModel, Hint, Kind } from './dto.model.js';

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
  const text = !meta.field?.type && textForm(hint.kind, probe);
  if (text) return { hint: { kind: 'string', note: text }, transform };
  return { hint, transform };
}

/** Says how to write the value, if the transform takes it only as text. */
function textForm(kind: Kind, probe: (value: unknown) => unknown): string | undefined {
  if (kind === 'object')
    return !isRecord(probe({})) && isRecord(probe('{}')) ? 'a JSON object as text' : undefined;
  if (kind !== 'array' || isFlatList(probe([]))) return undefined;
  const splits = (text: string): boolean => (probe(text) as unknown[] | undefined)?.length === 2;
  if (splits('1,2')) return 'values separated by commas';
  if (splits('[1,2]')) return 'a JSON array as text';
  return Array.isArray(probe('1')) ? 'a list as text' : undefined;
}

const isFlatList = (value: unknown): boolean =>
  value instanceof Set || (Array.isArray(value) && !value.some(Array.isArray));
