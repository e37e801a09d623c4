import { LOSES_DIGITS } from '../protocol/rounded-numbers.js';
import type { Issue } from './schema.types.js';
import { truncateKey } from './unknown-key.js';

export type Path = readonly PropertyKey[];

/** Such as `lines[2].sku`. Odd keys are quoted, so a key cannot pass for another path or another line. */
export function formatPath(path: Path): string {
  return path.reduce<string>((text, key) => {
    if (typeof key === 'number') return `${text}[${key}]`;
    const name = truncateKey(String(key));
    if (!/^[\p{L}\p{N}_$-]+$/u.test(name)) return `${text}[${JSON.stringify(name)}]`;
    return text ? `${text}.${name}` : name;
  }, '');
}

export const roundingIssue = (path: Path): Issue => ({ path: formatPath(path), message: LOSES_DIGITS });

export function describeIssues(issues: readonly Issue[]): string {
  return issues
    .map(({ path, message }) => (path ? `${path}: ${message}` : message).replace(/[\r\n]+/g, ' '))
    .join('\n');
}
