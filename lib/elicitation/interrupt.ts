import { IntrinsicException } from '@nestjs/common';
import { brand } from '../protocol/brand.js';

/** Ends a run of the handler. The round's outcome is already fixed, so catching it changes nothing. */
export class Interrupt extends IntrinsicException {
  constructor() {
    super(
      'The handler was interrupted, usually to ask the user. Rethrow this where isInterrupt(error) is true.',
    );
    tolerateUnhandled();
  }
}

brand(Interrupt, 'Interrupt');

/** Tells a `catch` block, an interceptor or an error reporter that this is no failure. */
export function isInterrupt(error: unknown): boolean {
  return error instanceof Interrupt;
}

const TOLERATES = Symbol.for('nest-mcp-kit:tolerates-interrupts');

/** Any other rejection is handed back to Node, unless the app has a listener of its own. */
function onUnhandled(reason: unknown): void {
  if (isInterrupt(reason) || process.listenerCount('unhandledRejection') > 1) return;
  process.off('unhandledRejection', onUnhandled);
  setImmediate(tolerateUnhandled);
  // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors
  void Promise.reject(reason);
}

/** An app's own async function that asks, and is awaited late or never, rejects unhandled. Node would end the process. */
function tolerateUnhandled(): void {
  if (!process.listeners('unhandledRejection').some((listener) => TOLERATES in listener))
    process.on('unhandledRejection', Object.assign(onUnhandled, { [TOLERATES]: true }));
}
