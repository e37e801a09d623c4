import type { Call } from '../execution/call/call.js';
import { conceal } from '../execution/failures.js';
import { finalityOf } from '../execution/finality.js';
import { isRecord } from '../protocol/json.js';
import { attempt } from '../schema/dto/attempt.js';
import type { OutputSchema } from '../schema/schema.types.js';
import { stringify } from '../schema/serialization/serialize.js';
import { ToolResult } from './tool-result.js';

// The model must not take this for a failed write and send it again.
export const UNPRESENTABLE =
  'The tool ran, but its result could not be returned. Do not repeat a change that it made.';

/** Gives a method's value the class of its output DTO, before the interceptors see it. */
export function adopt(output: OutputSchema, returned: unknown, call: Call): unknown {
  // An interceptor may be the serialiser, which will not see the entity's own transforms after this.
  const isLast = call.entry?.handler.pipeline.interceptors.length === 0;
  const isFinal = isLast ? finalityOf(call, { value: returned, returned }) : undefined;
  try {
    return returned instanceof ToolResult ? returned : output.adopt(returned, isFinal);
  } catch (error) {
    return ToolResult.error(conceal(error, call, UNPRESENTABLE));
  }
}

/** Whether `data` has, at any place where serialising changes `raw` into `plain`, the changed value. */
function showsSerialising(data: unknown, raw: unknown, plain: unknown): boolean {
  if (typeof plain !== 'object' || plain === null)
    return data === plain && JSON.stringify(raw) !== JSON.stringify(plain);
  if (typeof data !== 'object' || data === null || data === raw) return false;
  const at = (object: unknown, key: string): unknown => Reflect.get(Object(object) as object, key);
  return Object.entries(plain).some(([key, value]) => showsSerialising(at(data, key), at(raw, key), value));
}

/**
 * Whether the output DTO's transforms are taken care of in `data`, which came out of the interceptors. They are not
 * in an answer given in the method's place, nor in a copy such as `{ ...value }`, which has lost its class.
 * Without proof they are applied, since a skipped mask is a leak.
 */
export function isAdopted(data: unknown, returned: unknown): boolean {
  if (data === returned) return true;
  if (Array.isArray(data) && Array.isArray(returned)) {
    const own = new Set<unknown>(returned);
    return data.some((item, index) => !own.has(item) && isAdopted(item, returned[index]));
  }
  // What the interceptors left out may have no JSON form.
  const json = isRecord(returned) ? attempt(() => stringify(returned)) : undefined;
  return json !== undefined && showsSerialising(data, returned, JSON.parse(json));
}
