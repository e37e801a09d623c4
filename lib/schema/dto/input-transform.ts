import { TransformationType } from 'class-transformer';
import { isRecord } from '../../protocol/json.js';
import type { Fields } from '../values.js';
import { attempt } from './attempt.js';
import type { PropertyMetadata } from './class-metadata.js';
import type { FieldModel, Hint, Kind, Report } from './dto.model.js';
import { isNumeric, swaggerHint } from './type-hints.js';

type Transform = NonNullable<FieldModel['transform']>;
type Probe = (value: unknown) => unknown;

const WORDS: unknown[][] = [
  [true, false],
  ['true', 'false'],
  ['1', '0'],
  [1, 0],
  ['yes', 'no'],
  ['Y', 'N'],
  ['on', 'off'],
];

/**
 * Joins a property's `@Transform`s, and finds what they expect. Those written for a query string, such as
 * `value === 'true'` or `value.split(',')`, give a wrong result for the JSON value, so they are tried at boot.
 */
export function inputTransform(
  meta: PropertyMetadata,
  hint: Hint,
  report: Report,
): { hint: Hint; transform?: Transform } {
  if (!meta.transforms.length) return { hint };
  const { property: key, transforms } = meta;
  const transform: Transform = (input, obj) =>
    transforms.reduce(
      (value, { transformFn }) =>
        transformFn({ value, key, obj, type: TransformationType.PLAIN_TO_CLASS, options: {} }),
      input,
    );
  const probe: Probe = (value) => attempt(() => transform(value, { [meta.key]: value }));

  if (hint.kind === 'boolean') return { hint, transform: viaWords(meta, transform, probe, report) };
  if (meta.field?.type) return { hint, transform };
  const text = textForm(hint.kind, probe);
  if (text) return { hint: { kind: 'string', note: text }, transform };
  if (hint.kind === 'integer' && scalesFractions(probe)) return { hint: { kind: 'number' }, transform };
  return { hint: documentedNames(meta, hint, probe) ?? hint, transform };
}

/** The client sends a boolean, and the transform gets the word that a route's client would have sent for it. */
function viaWords(
  { key, property, transforms, field }: PropertyMetadata,
  transform: Transform,
  probe: Probe,
  report: Report,
): Transform {
  const source = transforms.map(({ transformFn }) => String(transformFn)).join();
  // A renamed field may mean the opposite of its property, so its result does not tell what a word means.
  const quoted = (key === property && source.match(/(?<=['"])[\w-]+(?=['"])/g)) || [];
  const wordFor = (result: boolean): unknown => [result, ...quoted].find((word) => probe(word) === result);
  const [yes, no] =
    [...WORDS, [wordFor(true), wordFor(false)]].find(([yes, no]) => {
      const result = yes !== undefined && no !== undefined ? probe(yes) : undefined;
      return typeof result === 'boolean' && probe(no) === !result;
    }) ?? [];
  if (yes === undefined) {
    const result = probe(true);
    const readsValueAlone = /\bvalue\b/.test(source) && !/\bobj\b/.test(source);
    if (typeof result === 'boolean' && result === probe(false) && readsValueAlone && !field?.type)
      report(
        `its @Transform gives ${result} for both true and false. Say what it takes with @Field({ type }).`,
      );
    return transform;
  }
  if (yes === true && no === false) return transform;
  return (value, obj: Fields) => {
    const word = value === true ? yes : value === false ? no : value;
    return transform(word, { ...obj, [key]: word });
  };
}

/** An amount that is turned into cents is an integer only afterwards. */
function scalesFractions(probe: Probe): boolean {
  const [low, middle, high] = [1, 1.5, 2].map(probe) as [number, number, number];
  return Number.isInteger(middle) && low < middle && middle < high;
}

/** Swagger lists names, and the transform looks up the number for each. */
function documentedNames({ api }: PropertyMetadata, { kind }: Hint, probe: Probe): Hint | undefined {
  const listed = api && isNumeric(kind) ? swaggerHint(api) : undefined;
  const isLookedUp =
    listed?.kind === 'string' && listed.values?.every((name) => Number.isFinite(probe(name)));
  return isLookedUp ? listed : undefined;
}

/** Says how to write the value, if the transform takes it only as text. */
function textForm(kind: Kind, probe: Probe): string | undefined {
  if (isNumeric(kind))
    return !Number.isFinite(probe(1)) && Number.isFinite(probe('1')) ? 'a number as text' : undefined;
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
