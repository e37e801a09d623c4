import { hash } from 'node:crypto';
import { isRecord } from '../protocol/json.js';

function sortKeys(_key: string, value: unknown): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** SHA-256 of JSON values, whatever the order of their keys. Stored formats depend on it. */
export function digest(...values: unknown[]): string {
  return hash('sha256', JSON.stringify(values, sortKeys), 'base64url');
}
