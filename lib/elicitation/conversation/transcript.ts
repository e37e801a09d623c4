import type { JsonObject } from '../../protocol/protocol.types.js';
import type { StepFailure } from '../steps/step-failure.js';

export interface InputRequest {
  method: string;
  params: JsonObject;
}

/** What is kept of a question while it waits for its answer. */
export interface Asked {
  /** A hash of the question. An answer counts only for the question that it was given to. */
  fingerprint: string;
  /** A form's fields; any others are dropped from the answer. */
  fields?: string[];
  /** How often the question under this key has changed after it was answered. */
  changes: number;
}

export interface Answer extends Asked {
  response: unknown;
}

/** With neither a value nor a failure, the step was started and nothing more is known. */
export interface Step {
  value?: string;
  failure?: StepFailure;
}

/** A transcript as JSON. Lists of pairs keep keys such as `__proto__` harmless. */
export interface StoredTranscript {
  answers?: [string, Answer][];
  memos?: [string, string][];
  steps?: [string, Step][];
}

/** What a chain has learnt and done so far, from which each run of the handler is replayed. */
export class Transcript {
  readonly answers = new Map<string, Answer>();
  readonly memos = new Map<string, string>();
  readonly steps = new Map<string, Step>();

  add({ answers = [], memos = [], steps = [] }: StoredTranscript): this {
    for (const [key, answer] of answers) this.answers.set(key, answer);
    for (const [key, memo] of memos) this.memos.set(key, memo);
    for (const [key, step] of steps) this.steps.set(key, step);
    return this;
  }

  toJSON(): Required<StoredTranscript> {
    return { answers: [...this.answers], memos: [...this.memos], steps: [...this.steps] };
  }
}
