import { setImmediate } from 'node:timers/promises';
import type { PendingQuestion, Transcript } from '../../extension/index.js';
import { stopped, type TaskLease } from './task.lease.js';
import type { Patch, TaskState } from '../record/task.state.js';

/** A task may use a key only once on the wire, so a question that is asked again gets a number. */
function wireKey(key: string, used: readonly string[]): string {
  let candidate = key;
  for (let count = 2; used.includes(candidate); count++) candidate = `${key}#${count}`;
  return candidate;
}

function withQuestions(state: TaskState, questions: Map<string, PendingQuestion>): Patch {
  const usedKeys = [...state.usedKeys];
  const pending = [...state.pending];
  for (const [key, question] of questions) {
    if (pending.some(([, waiting]) => waiting.key === key)) continue;
    usedKeys.push(wireKey(key, usedKeys));
    pending.push([usedKeys.at(-1) as string, { ...question, key }]);
  }
  return {
    status: 'input_required',
    pending,
    usedKeys,
    answers: state.answers.filter(([key]) => !questions.has(key)),
  };
}

/** Suspends a handler on its questions until their answers show in the task's state. */
export class TaskQuestions {
  private readonly waiting = new Map<string, { resolve(): void; reject(error: Error): void }>();
  private batch?: { questions: Map<string, PendingQuestion>; posted: Promise<unknown> };

  constructor(
    private readonly lease: TaskLease,
    private readonly transcript: Transcript,
    private readonly onSuspend: () => void,
  ) {
    lease.whenLost(() => {
      for (const waiter of this.waiting.values()) waiter.reject(stopped());
    });
  }

  async ask(key: string, question: PendingQuestion): Promise<void> {
    const questions = this.batch?.questions ?? new Map<string, PendingQuestion>();
    questions.set(key, question);
    // Questions that were started together appear together.
    this.batch ??= {
      questions,
      posted: setImmediate().then(() => {
        this.batch = undefined;
        // A run that replays after the answer must arrive at the same question.
        const memos = { memos: [...this.transcript.memos] };
        return this.lease.write((state) => withQuestions(state, questions), { memos });
      }),
    };
    await this.batch.posted;
    this.onSuspend();
    if (this.lease.lost) throw stopped();
    await new Promise<void>((resolve, reject) => {
      this.waiting.set(key, { resolve, reject });
      this.lease.refresh();
    });
  }

  deliver({ answers }: TaskState): void {
    for (const [key, answer] of answers) {
      const waiter = this.waiting.get(key);
      if (!waiter) continue;
      this.waiting.delete(key);
      this.transcript.answers.set(key, answer);
      waiter.resolve();
    }
  }
}
