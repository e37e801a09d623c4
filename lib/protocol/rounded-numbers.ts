import { endOfString } from './json-size.js';

/** A double holds any number of this many digits. */
const EXACT_DIGITS = 15;

export const LOSES_DIGITS = `is beyond ±${Number.MAX_SAFE_INTEGER}, where a number loses digits`;

export const isLarge = (value: number): boolean => Math.abs(value) > Number.MAX_SAFE_INTEGER;

export const significantDigits = (text: string): string =>
  /[1-9](?:\d*[1-9])?/.exec(text.replace(/e.*|\D/gi, ''))?.[0] ?? '';

/**
 * Whether a number's text overflows, or spells out a large integer that a double cannot tell from its neighbours.
 * Even one that parses unchanged may have been rounded by the host. An exponent marks a float, which may be rounded.
 */
export function losesDigits(text: string): boolean {
  const value = Number(text);
  if (!isLarge(value)) return false;
  return !Number.isFinite(value) || (!/e/i.test(text) && significantDigits(text).length > EXACT_DIGITS);
}

/** The numbers of valid JSON text. A pattern for its strings would overflow the stack on one with many escapes. */
export function* numbersIn(text: string): Iterable<RegExpExecArray> {
  const token = /"|-?\d[\d.eE+-]*/g;
  for (let match; (match = token.exec(text));) {
    if (match[0] === '"') token.lastIndex = endOfString(text, match.index) + 1;
    else yield match;
  }
}

/** Valid JSON text, parsed with each number that loses digits as a string. */
export function parseKeepingDigits(text: string): unknown {
  let [quoted, end] = ['', 0];
  for (const { 0: number, index } of numbersIn(text)) {
    if (!losesDigits(number)) continue;
    quoted += `${text.slice(end, index)}"${number}"`;
    end = index + number.length;
  }
  return JSON.parse(quoted + text.slice(end));
}

/** The path to the first number that `parseKeepingDigits` has kept as a string. */
export function findRounded(parsed: unknown, kept: unknown): PropertyKey[] | undefined {
  if (typeof parsed !== 'object' || parsed === null) return parsed === kept ? undefined : [];
  for (const key of Array.isArray(parsed) ? parsed.keys() : Object.keys(parsed)) {
    const path = findRounded(Reflect.get(parsed, key), Reflect.get(kept as object, key));
    if (path) return [key, ...path];
  }
  return undefined;
}
