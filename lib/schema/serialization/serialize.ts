import { PlainWriter } from './plain-writer.js';
import type { IsFinal } from './spent-transforms.js';

/** JSON data for whatever a handler returns, honouring class-transformer's decorators at any depth. */
export function toPlain(value: unknown, isFinal?: IsFinal): unknown {
  return new PlainWriter(isFinal).write(value, '');
}

/** Undefined where the value has no JSON form. Throws if it is circular. */
export function stringify(value: unknown, isFinal?: IsFinal): string | undefined {
  return JSON.stringify(toPlain(value, isFinal));
}
