import { PlainWriter } from './plain-writer.js';

/** JSON data for whatever a handler returns, honouring class-transformer's decorators at any depth. */
export function toPlain(value: unknown): unknown {
  return new PlainWriter().write(value, '');
}

/** Undefined where the value has no JSON form. Throws if it is circular. */
export function stringify(value: unknown): string | undefined {
  return JSON.stringify(toPlain(value));
}
