import { hash } from 'node:crypto';
import { canonicalJson } from '../protocol/json.js';

/** SHA-256 of JSON values, whatever the order of their keys. Stored formats depend on it. */
export function digest(...values: unknown[]): string {
  return hash('sha256', canonicalJson(values), 'base64url');
}
