import { isLarge, numbersIn, significantDigits } from '../../protocol/rounded-numbers.js';

const MAX_NUMBER_LENGTH = 40;

/** The value of JSON text, or undefined if it is not JSON, would lose digits or has a `__proto__` key. */
export function parseExactly(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (hasProtoKey(value)) return undefined;
    for (const [number] of numbersIn(text)) if (!isExact(number)) return undefined;
    return value;
  } catch {
    return undefined;
  }
}

function hasProtoKey(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.hasOwn(value, '__proto__') || Object.values(value).some(hasProtoKey);
}

function isExact(text: string): boolean {
  const number = Number(text);
  if (text.length > MAX_NUMBER_LENGTH || isLarge(number)) return false;
  return text === String(number) || significantDigits(text) === significantDigits(String(number));
}
