import type { JsonSchema } from '../../schema.types.js';
import type { Check } from '../dto.model.js';

type KeywordCheck = (limit: never) => [test: Check['test'], message: string];

const SURROGATE_PAIRS = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;
const MAX_LISTED_VALUES = 50;
const RANGES = [
  ['minimum', 'maximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
] as const;

const codePoints = (text: string): number => text.length - (text.match(SURROGATE_PAIRS)?.length ?? 0);
const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

export function listValues(values: readonly unknown[]): string {
  const shown = values.slice(0, MAX_LISTED_VALUES).map((value) => JSON.stringify(value));
  const rest = values.length - shown.length;
  return shown.join(', ') + (rest ? ` and ${rest} more` : '');
}

/** Each test may assume that the value has the type its keyword applies to. */
const KEYWORDS: Record<string, KeywordCheck> = {
  minimum: (min: number) => [(value: number) => value >= min, `must be at least ${min}`],
  maximum: (max: number) => [(value: number) => value <= max, `must be at most ${max}`],
  exclusiveMinimum: (min: number) => [(value: number) => value > min, `must be greater than ${min}`],
  exclusiveMaximum: (max: number) => [(value: number) => value < max, `must be less than ${max}`],
  multipleOf: (step: number) => [(value: number) => value % step === 0, `must be a multiple of ${step}`],
  minLength: (min: number) => [
    (text: string) => text.length >= 2 * min - 1 || codePoints(text) >= min,
    min === 1 ? 'must not be empty' : `must have at least ${count(min, 'character')}`,
  ],
  maxLength: (max: number) => [
    (text: string) => text.length <= max || (text.length <= 2 * max && codePoints(text) <= max),
    `must have at most ${count(max, 'character')}`,
  ],
  pattern: (source: string) => {
    const pattern = new RegExp(source, 'u');
    return [(text: string) => pattern.test(text), `must match the pattern ${source}`];
  },
  minItems: (min: number) => [
    (list: unknown[]) => list.length >= min,
    `must have at least ${count(min, 'item')}`,
  ],
  maxItems: (max: number) => [
    (list: unknown[]) => list.length <= max,
    `must have at most ${count(max, 'item')}`,
  ],
  minProperties: (min: number) => [
    (object: object) => Object.keys(object).length >= min,
    `must have at least ${count(min, 'key')}`,
  ],
  enum: (values: unknown[]) => {
    const allowed = new Set(values);
    return [(value: unknown) => allowed.has(value), `must be one of ${listValues(values)}`];
  },
  not: ({ enum: values }: { enum: unknown[] }) => {
    const refused = new Set(values);
    return [(value: unknown) => !refused.has(value), `must not be ${listValues(values)}`];
  },
};

/** Keywords without a check here are hints, or are enforced by their rule. */
export function keywordChecks(keywords: JsonSchema): Check[] {
  const checks: Check[] = [];
  for (const keyword in keywords) {
    const [test, message] = KEYWORDS[keyword]?.(keywords[keyword] as never) ?? [];
    if (test && message) checks.push({ test, message: () => message });
  }
  return checks;
}

/** Adds keywords so that both the old and the new ones hold. */
export function mergeKeywords(target: JsonSchema, added: JsonSchema): void {
  for (const keyword in added) {
    const [old, value] = [target[keyword], added[keyword]];
    if (old === undefined || old === value || keyword === 'format') target[keyword] = value;
    else if (keyword.startsWith('min')) target[keyword] = Math.max(old as number, value as number);
    else if (keyword.startsWith('max')) target[keyword] = Math.min(old as number, value as number);
    else if (keyword === 'enum') target.enum = (old as []).filter((one) => (value as []).includes(one));
    else target.allOf = [...((target.allOf as JsonSchema[] | undefined) ?? []), { [keyword]: value }];
  }
}

/** Names a pair of keywords that no value can satisfy. */
export function contradiction(keywords: JsonSchema): string | undefined {
  if ((keywords.enum as unknown[] | undefined)?.length === 0) return 'its lists of values share no value';
  for (const [lower, upper] of RANGES) {
    const [min, max] = [keywords[lower] as number, keywords[upper] as number];
    if (min > max) return `${lower} ${min} is above ${upper} ${max}`;
  }
  return undefined;
}
