import { isRecord } from '../protocol/json.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { Outcome } from './handler.js';

/** Whether `candidate` could be `original` after an interceptor has serialised or redacted it. */
function resembles(candidate: unknown, original: unknown): boolean {
  if (Array.isArray(original)) return Array.isArray(candidate);
  if (!isRecord(original)) return typeof candidate === typeof original;
  return isRecord(candidate) && Object.keys(candidate).some((key) => key in original);
}

/**
 * Interceptors often wrap a value, as in `{ success: true, data }`. Where the protocol or a schema fixes the shape,
 * the value is taken out again, with whatever else the interceptors did to it. `declared` holds that shape's keys.
 */
export function unwrapEnvelope({ value, returned }: Outcome, declared: JsonObject = {}): unknown {
  if (value === returned || !isRecord(value)) return value;
  const added = Object.keys(value).filter((key) => !(key in declared));
  const same = added.find((key) => value[key] === returned);
  if (same !== undefined) return value[same];
  const similar = added.filter(
    (key) => !(isRecord(returned) && key in returned) && resembles(value[key], returned),
  );
  const key =
    similar.length === 1 ? similar[0] : similar.find((name) => ['data', 'result', 'payload'].includes(name));
  return key === undefined ? value : value[key];
}
