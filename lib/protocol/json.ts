import type { JsonObject } from './protocol.types.js';

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  const sorted = Object.create(null) as JsonObject;
  for (const key of Object.keys(value).sort()) sorted[key] = value[key];
  return sorted;
}

/** The same text for equal JSON values, whatever the order of their keys. Stored digests depend on it. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, sortKeys);
}

/** A caller's text, shortened and escaped so that it can stand in a message or a log line. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

/** JSON that is already serialised, and is written into a response as it is. */
export class RawJson {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return JSON.parse(this.text);
  }
}
