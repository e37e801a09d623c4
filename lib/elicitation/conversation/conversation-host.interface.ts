import type { Asked, InputRequest, Step, Transcript } from './transcript.js';

export interface PendingQuestion {
  request: InputRequest;
  asked: Asked;
}

/** Where a handler runs: in one round of a request, or in the background. */
export interface ConversationHost {
  /** The same on every run. Idempotency keys derive from it. */
  readonly id: string;
  readonly transcript: Transcript;
  /** Responses that came with no state. */
  readonly unsolicited?: unknown;
  /** Makes sure that no other run is active, and brings the transcript up to date, before the first effect. */
  secure(): Promise<void>;
  /** Stores a step, with the memos that it may depend on. Rejects if this run is no longer the active one. */
  saveStep(key: string, step: Step): Promise<void>;
  /** Resolves once the transcript holds an answer. Where it is absent, a question ends the run. */
  awaitAnswer?(key: string, question: PendingQuestion): Promise<void>;
}
