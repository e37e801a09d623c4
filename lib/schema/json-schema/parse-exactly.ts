const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const MAX_NUMBER_LENGTH = 40;

/** The value of JSON text, or undefined if it is not JSON, would lose digits, nests too deeply or has a `__proto__` key. */
export function parseExactly(text: string, maxDepth: number): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (!isTame(value, maxDepth)) return undefined;
    for (const [, number] of text.matchAll(STRING_OR_NUMBER)) {
      if (number && !isExact(number)) return undefined;
    }
    return value;
  } catch {
    return undefined;
  }
}

function isTame(value: unknown, depthLeft: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  if (depthLeft <= 0 || Object.hasOwn(value, '__proto__')) return false;
  return Object.values(value).every((child) => isTame(child, depthLeft - 1));
}

function isExact(text: string): boolean {
  const number = Number(text);
  if (text.length > MAX_NUMBER_LENGTH || Math.abs(number) > Number.MAX_SAFE_INTEGER) return false;
  return significantDigits(text) === significantDigits(String(number));
}

function significantDigits(text: string): string {
  return text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
}
