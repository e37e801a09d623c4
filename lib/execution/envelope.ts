import { isRecord } from '../protocol/json.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { Outcome } from './handler.js';

const USUAL_KEYS = ['data', 'result', 'payload'];

function sharedKeys(candidate: JsonObject, original: JsonObject): number {
  return Object.keys(candidate).filter((key) => key in original).length;
}

/** Whether `outer[key]` could be `original` after an interceptor has serialised or redacted it. */
function resembles(outer: JsonObject, key: string, original: unknown): boolean {
  const candidate = outer[key];
  if (Array.isArray(original)) return Array.isArray(candidate);
  if (!isRecord(original)) return typeof candidate === typeof original;
  if (!isRecord(candidate)) return false;
  // Otherwise `outer` is the value itself, and this is one of its fields.
  const lead = sharedKeys(candidate, original) - sharedKeys(outer, original);
  const isOwnField = isRecord(original[key]);
  return lead > 0 || (lead === 0 && USUAL_KEYS.includes(key) && !isOwnField);
}

/**
 * Interceptors often wrap a value, as in `{ success: true, data }`. Where the protocol or a schema fixes the shape,
 * the value is taken out again, with whatever else the interceptors did to it. `declared` holds that shape's keys.
 */
export function unwrapEnvelope({ value, returned }: Outcome, declared: JsonObject = {}): unknown {
  if (value === returned || !isRecord(value)) return value;
  // A declared key that the method did not fill means that an interceptor builds the declared shape.
  const keys = Object.keys(value).filter(
    (key) => !(key in declared) || (isRecord(returned) && key in returned),
  );
  if (keys.some((key) => value[key] === returned)) return returned;
  const similar = keys.filter((key) => resembles(value, key, returned));
  const key = similar.length === 1 ? similar[0] : similar.find((name) => USUAL_KEYS.includes(name));
  return key === undefined ? value : value[key];
}
