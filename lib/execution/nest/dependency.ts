import type { Call } from '../call/call.js';

/** A provider or an enhancer, whatever its scope. */
export interface Dependency<T> {
  /** The instance of a singleton; otherwise only an object of the right class, if that is known. */
  readonly sample: T | undefined;
  readonly scoped: boolean;
  resolve(call: Call): T | Promise<T>;
}
