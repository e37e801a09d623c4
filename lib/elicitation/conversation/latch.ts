import { setImmediate } from 'node:timers/promises';
import type { Result } from '../../protocol/protocol.types.js';
import type { PendingQuestion } from './conversation-host.interface.js';
import { Interrupt } from '../interrupt.js';

/** Why a run ended before its handler did. */
export type Halt =
  { questions: Map<string, PendingQuestion> } | { error: unknown } | { conclude(): Result | Promise<Result> };

/** Fixes the outcome of a run at its first interruption, whatever the handler does with the exception. */
export class Latch {
  halt?: Halt;
  private gathering?: Promise<void>;

  /** Whether a question may still join those that ended the run. */
  get takesQuestions(): boolean {
    return !this.halt || this.gathering !== undefined;
  }

  stop(halt: Halt): never {
    // A failure outranks the rest, which would rest on something that was not recorded.
    if (!this.halt || (!('error' in this.halt) && 'error' in halt)) this.halt = halt;
    throw new Interrupt();
  }

  /** Rejects after a turn of the event loop, so that questions which were started together share a round. */
  async ask(key: string, question: PendingQuestion): Promise<never> {
    if (!this.halt) {
      this.halt = { questions: new Map() };
      this.gathering = setImmediate().then(() => (this.gathering = undefined));
    }
    if ('questions' in this.halt) this.halt.questions.set(key, question);
    await this.gathering;
    throw new Interrupt();
  }
}
