import { isRecord } from '../../../protocol/json.js';
import type { JsonSchema } from '../../schema.types.js';
import type { Fields } from '../../values.js';
import type { CheckRun } from './check-run.js';
import type { Check, DtoModel, Kind, WireShape, Union } from '../dto.model.js';
import { listValues } from '../rules/keywords.js';

/** Checks a wire value and builds what the handler gets. After a failure, its result means nothing. */
export type Reader = (value: unknown, run: CheckRun) => unknown;

/** `isShared`: the object holds keys of others too, so the caller looks for unknown ones. */
export type ObjectReader = (input: Fields, run: CheckRun, isShared: boolean) => Fields | undefined;

export interface Readers {
  object(model: DtoModel): { read: ObjectReader };
  raw(schema: JsonSchema): (value: unknown, run: CheckRun) => void;
}

// A time without an offset would mean something else on each server.
const ISO_DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d))?$/i;

function isDateText(value: unknown): boolean {
  if (typeof value !== 'string' || !ISO_DATE.test(value) || Number.isNaN(Date.parse(value))) return false;
  // `Date` rolls 30 February over into March.
  const day = Number(value.slice(8, 10));
  return day <= 28 || new Date(value.slice(0, 10)).getUTCDate() === day;
}

export const TYPE_TESTS: Record<Kind, [test: (value: unknown) => boolean, expected: string]> = {
  any: [() => true, 'any value'],
  string: [(value) => typeof value === 'string', 'a string'],
  number: [Number.isFinite, 'a number'],
  integer: [Number.isSafeInteger, 'an integer'],
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  date: [isDateText, 'an ISO 8601 date, or a time with its offset such as 2030-01-31T09:00:00Z'],
  array: [Array.isArray, 'an array'],
  object: [isRecord, 'an object'],
};

export function expectation({ kind, keywords }: WireShape): string {
  return keywords.enum ? `one of ${listValues(keywords.enum as unknown[])}` : TYPE_TESTS[kind][1];
}

function mismatch(shape: WireShape, value: unknown): string {
  // Parsing has rounded it, so it may be another account's number by now.
  return shape.kind === 'integer' && Number.isInteger(value)
    ? `must be within ±${Number.MAX_SAFE_INTEGER}; a larger integer loses digits`
    : `must be ${expectation(shape)}`;
}

export function valueReader(shape: WireShape, readers: Readers): Reader {
  const [hasType] = TYPE_TESTS[shape.kind];
  const { checks } = shape;
  const build = builder(shape, readers);
  return (value, run) => {
    if (!hasType(value)) return run.fail(mismatch(shape, value));
    for (let index = 0; index < checks.length; index++) {
      const check = checks[index] as Check;
      if (!check.test(value as never)) return run.fail(check.message(value));
    }
    return build ? build(value as never, run) : value;
  };
}

type Builder = (value: never, run: CheckRun) => unknown;

function builder(
  { kind, raw, dto, union, items, collection }: WireShape,
  readers: Readers,
): Builder | undefined {
  if (raw) {
    const check = readers.raw(raw);
    return (value, run) => {
      const before = run.failures;
      const copy = readFree(value, run);
      if (run.failures === before) check(value, run);
      return copy;
    };
  }
  if (dto) {
    const object = readers.object(dto);
    return (value, run) => object.read(value, run, false);
  }
  if (union) return (union.isOutside ? outsideUnionReader : unionReader)(union, readers);
  if (kind === 'date') return (text) => new Date(text);
  if (!items) return kind === 'any' || kind === 'object' ? readFree : undefined;
  const item = valueReader(items, readers);
  if (collection === 'set') return (list, run) => new Set(readList(list, item, run));
  if (collection === 'map') return (record, run) => new Map(Object.entries(readRecord(record, item, run)));
  return kind === 'array'
    ? (list, run) => readList(list, item, run)
    : (record, run) => readRecord(record, item, run);
}

function readList(list: unknown[], item: Reader, run: CheckRun): unknown[] {
  const values = list.slice();
  const depth = run.path.push(0) - 1;
  for (let index = 0; index < values.length && !run.isFull; index++) {
    run.path[depth] = index;
    values[index] = item(values[index], run);
  }
  run.path.pop();
  return values;
}

function readRecord(record: Fields, item: Reader, run: CheckRun): Fields {
  const values: Fields = {};
  for (const key of Object.keys(record)) {
    if (run.isFull) break;
    run.path.push(key);
    // A REST handler never sees these keys, so its code may merge the object without care.
    if (key === '__proto__' || key === 'constructor') run.fail('is a reserved key; use another name');
    else values[key] = item(record[key], run);
    run.path.pop();
  }
  return values;
}

/** Copies a free-form value, so that the handler cannot change the arguments. */
export function readFree(value: unknown, run: CheckRun): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (run.isTooDeep()) return undefined;
  return Array.isArray(value) ? readList(value, readFree, run) : readRecord(value as Fields, readFree, run);
}

function unionReader({ tag, keepTag, variants }: Union<DtoModel>, readers: Readers): Builder {
  const byName = new Map(
    variants.map(({ name, dto }) => {
      const keys = new Set([tag, ...dto.fields.map(({ key }) => key)]);
      const setsTag =
        keepTag && !(dto.fields.some(({ key }) => key === tag) || dto.hidden.some(({ key }) => key === tag));
      return [name as unknown, { object: readers.object(dto), keys, setsTag }];
    }),
  );
  return (input: Fields, run) => {
    const variant = byName.get(input[tag]);
    if (!variant) return run.fail(`must be one of ${listValues([...byName.keys()])}`, tag);
    run.failUnknownKeys(input, variant.keys);
    const instance = variant.object.read(input, run, true);
    if (instance && variant.setsTag) Reflect.set(instance, tag, input[tag]);
    return instance;
  };
}

function outsideUnionReader({ tag, variants }: Union<DtoModel>, readers: Readers): Builder {
  const byName = new Map(variants.map(({ name, dto }) => [name as unknown, readers.object(dto)]));
  return (input: Fields, run) => {
    const { enclosing } = run;
    const object = byName.get(enclosing?.[tag]);
    if (!object) return run.fail(`needs ${tag} to be one of ${listValues([...byName.keys()])}`);
    const instance = object.read(input, run, false);
    // For the next item of a list.
    run.enclosing = enclosing;
    return instance;
  };
}
