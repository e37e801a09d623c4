import { GUARDS_METADATA, INTERCEPTORS_METADATA, PIPES_METADATA } from '@nestjs/common/constants.js';
import type { Method } from './declaration.js';

const ENHANCER_KEYS: unknown[] = [GUARDS_METADATA, INTERCEPTORS_METADATA, PIPES_METADATA];

/** A stand-in for `method` that holds the same metadata, and can be given more without changing the method. */
function standIn(method: Method): Method {
  const carrier: Method = function (this: unknown, ...args) {
    return method.apply(this, args);
  };
  Object.defineProperty(carrier, 'name', { value: method.name });
  return Object.setPrototypeOf(carrier, method) as Method;
}

/**
 * Guards read `@Roles` and the like from the handler function, so a method that is overridden or wrapped would
 * lose its protection. The result carries the metadata of all versions; earlier ones win, and enhancers add up.
 */
export function mergeVersions(versions: readonly Method[]): Method {
  const [latest, ...earlier] = [...new Set(versions)] as [Method, ...Method[]];
  if (earlier.length === 0) return latest;
  const carrier = standIn(latest);
  for (const version of earlier) {
    for (const key of Reflect.getMetadataKeys(version)) {
      const inherited: unknown = Reflect.getMetadata(key, version);
      const own: unknown = Reflect.getMetadata(key, carrier);
      const merged = ENHANCER_KEYS.includes(key)
        ? [...new Set([inherited, own ?? []].flat())]
        : (own ?? inherited);
      Reflect.defineMetadata(key, merged, carrier);
    }
  }
  return carrier;
}

/** Gives `method` the metadata of `sources` that it does not state; earlier ones win. Enhancers are not copied. */
export function fillMetadata(method: Method, sources: readonly object[]): Method {
  let carrier = method;
  for (const source of sources) {
    for (const key of Reflect.getMetadataKeys(source)) {
      if (ENHANCER_KEYS.includes(key) || Reflect.hasMetadata(key, carrier)) continue;
      if (carrier === method) carrier = standIn(method);
      Reflect.defineMetadata(key, Reflect.getMetadata(key, source), carrier);
    }
  }
  return carrier;
}
