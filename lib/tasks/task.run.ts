import { setTimeout } from 'node:timers/promises';
import {
  Call,
  conceal,
  type ConversationHost,
  type Exchange,
  type Result,
  syntheticHttp,
  type Transcript,
} from '../extension/index.js';
import type { McpError } from '../index.js';
import type { TaskBackend } from './task.backend.js';
import { TASK_LOCAL, type TaskLocal } from './task.context.js';
import { TaskLease } from './task.lease.js';
import { TaskQuestions } from './task.questions.js';
import type { TaskRecord } from './task.record.js';
import { failure, isFinished, type Patch, type TaskInput, type TaskState } from './task.state.js';

const PROGRESS_PAUSE_MS = 100;

/** One attempt at one task, in this process. */
export class TaskRun {
  readonly lease: TaskLease;
  /** False while it only waits for an answer. */
  working = true;
  private questions?: TaskQuestions;
  private statusMessage?: string;
  private reporting = false;

  constructor(
    private readonly record: TaskRecord,
    private readonly backend: TaskBackend,
  ) {
    this.lease = new TaskLease(record, (state) => {
      this.working = state.status === 'working';
      this.questions?.deliver(state);
    });
  }

  /** Never rejects. */
  async run(state: TaskState, onSuspend: () => void): Promise<void> {
    const { lease, record } = this;
    const stopListening = this.backend.topics.on(record.topic, () => lease.refresh());
    try {
      const { input, transcript } = await record.readWork();
      transcript.add({ answers: state.answers });
      this.questions = new TaskQuestions(lease, transcript, onSuspend);
      const call = this.callOf(state.taskId, input);
      const host = this.hostOf(input, transcript, this.questions);
      const run = (): Promise<void> =>
        record.server.background.run(call, host, (ending) => this.settle(ending));
      await (this.backend.options.context?.restore(call.request, input.snapshot.captured, run) ?? run());
    } catch (error) {
      const patch = failure(conceal(error, undefined, 'The task could not be run.'));
      await lease.write(() => patch).catch(() => {});
    } finally {
      stopListening();
      lease.end();
    }
  }

  /** At shutdown: a resumable task is left to another instance, and any other fails. */
  async surrender(): Promise<void> {
    const { lease, record } = this;
    lease.end();
    const state = await record.change(({ holder, resumable, attempts, turn }) => {
      if (holder !== lease.holder) return undefined;
      return resumable
        ? { holder: undefined, attempts: attempts - 1, turn: turn + 1 }
        : failure(
            'The instance that ran this task shut down before it finished. Check what it had done before you start it again.',
          );
    });
    if (state?.status === 'working') await record.enqueue(state);
  }

  private callOf(taskId: string, { params, meta, snapshot }: TaskInput): Call {
    const exchange: Exchange = {
      ...syntheticHttp(snapshot.request),
      transport: 'background',
      principal: snapshot.principal,
      streams: false,
      send: () => false,
      onCancel: (listener) => this.lease.whenLost(listener),
      onProgress: (progress, total, message) =>
        void this.report(message ?? [progress, total ?? []].flat().join('/')),
    };
    const call = new Call(
      this.record.server.config,
      { id: taskId, method: 'tools/call', params },
      meta,
      exchange,
    );
    call.locals[TASK_LOCAL] = { taskId } satisfies TaskLocal;
    return call;
  }

  private hostOf({ chain }: TaskInput, transcript: Transcript, questions: TaskQuestions): ConversationHost {
    return {
      id: chain,
      transcript,
      secure: () => Promise.resolve(),
      awaitAnswer: (key, question) => questions.ask(key, question),
      saveStep: async (key, step) => {
        await this.lease.write(() => ({}), {
          [`step ${key}`]: { steps: [[key, step]] },
          memos: { memos: [...transcript.memos] },
        });
      },
    };
  }

  /** However often a handler reports, only its latest message is written, and not too often. */
  private async report(message: string): Promise<void> {
    this.statusMessage = message.slice(0, 1000);
    if (this.reporting) return;
    this.reporting = true;
    for (
      let written;
      written !== this.statusMessage && !this.lease.lost;
      await setTimeout(PROGRESS_PAUSE_MS)
    ) {
      const statusMessage = (written = this.statusMessage);
      await this.lease.write(() => ({ statusMessage })).catch(() => {});
    }
    this.reporting = false;
  }

  private settle(ending: { result: Result } | { error: McpError }): Promise<boolean> {
    const patch: Patch =
      'result' in ending
        ? {
            status: 'completed',
            statusMessage: undefined,
            result: { ...ending.result, resultType: 'complete' },
          }
        : { status: 'failed', statusMessage: ending.error.message, error: ending.error.toJSON() };
    return this.lease.write(() => patch).then(isFinished, () => false);
  }
}
