import { IntrinsicException } from '@nestjs/common';
import { brand } from '../protocol/brand.js';

/** Ends a run of the handler. The round's outcome is already fixed, so catching it changes nothing. */
export class Interrupt extends IntrinsicException {
  constructor() {
    super(
      'The handler was interrupted, usually to ask the user. Rethrow this where isInterrupt(error) is true.',
    );
  }
}

brand(Interrupt, 'Interrupt');

/** Tells a `catch` block, an interceptor or an error reporter that this is no failure. */
export function isInterrupt(error: unknown): boolean {
  return error instanceof Interrupt;
}
