import { adopterOf, type IsFinal, prototypesIn } from '../schema/serialization/spent-transforms.js';
import { isPlain } from '../schema/values.js';
import type { Call } from './call/call.js';
import type { Outcome } from './handler.js';

/**
 * The instances that REST would send as they are. On a route that is all of them. Elsewhere a controller's serialiser
 * may be due to mask what the method returned, or a clone of it, so only a class that an interceptor brought counts.
 */
export function finalityOf(call: Call, { value, returned }: Outcome): IsFinal | undefined {
  const isRoute = call.entry?.entrance !== undefined;
  if (!isRoute && (value === returned || returned === undefined)) return undefined;
  // A skipped interceptor, or middleware that gets the data, may be the serialiser.
  if (call.inline || call.server.options.skipInterceptors?.length) return undefined;
  let given: Set<unknown> | undefined;
  const isGiven = (prototype: unknown): boolean => (given ??= prototypesIn(returned)).has(prototype);
  return (instance) => {
    const prototype = Reflect.getPrototypeOf(instance);
    const dto = adopterOf(prototype);
    // An interceptor's plain copy of real instances is adopted too.
    if (dto) return isRoute && isGiven(dto) && !isGiven(prototype);
    return isRoute || (!isPlain(instance) && !isGiven(prototype));
  };
}
