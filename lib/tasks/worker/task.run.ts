import { setTimeout } from 'node:timers/promises';
import {
  Call,
  conceal,
  type ConversationHost,
  type Exchange,
  type Result,
  type Step,
  syntheticHttp,
  type Transcript,
} from '../../extension/index.js';
import type { McpError } from '../../index.js';
import { openSnapshot } from '../record/request-snapshot.js';
import type { TaskBackend } from '../task.backend.js';
import { TASK_LOCAL, type TaskLocal } from '../task.context.js';
import { stopped, TaskLease } from './task.lease.js';
import { TaskQuestions } from './task.questions.js';
import type { TaskRecord } from '../record/task.record.js';
import { failure, isFinished, type Patch, type TaskInput, type TaskState } from '../record/task.state.js';

const PROGRESS_PAUSE_MS = 100;

/** One attempt at one task, in this process. */
export class TaskRun {
  readonly lease: TaskLease;
  private asking = false;
  private resumable = false;
  private leaving = false;
  private heldAtStep = false;
  private readonly openSteps = new Set<string>();
  private questions?: TaskQuestions;
  private statusMessage?: string;
  private reporting = false;

  constructor(
    private readonly record: TaskRecord,
    private readonly backend: TaskBackend,
  ) {
    this.lease = new TaskLease(record, (state) => {
      this.asking = state.status === 'input_required';
      this.resumable = state.resumable;
      this.questions?.deliver(state);
    });
  }

  /** False while it only waits, for an answer or to be handed over. */
  get working(): boolean {
    return this.openSteps.size > 0 || !(this.asking || this.heldAtStep);
  }

  /** Whether another instance could carry on from here with nothing in doubt. */
  get movable(): boolean {
    return this.resumable && !this.working;
  }

  /** At shutdown, a resumable task starts no further step: one that was cut off would have an unknown outcome. */
  windDown(): void {
    this.leaving = true;
  }

  /** Never rejects. */
  async run(state: TaskState, onSuspend: () => void): Promise<void> {
    const { lease, record } = this;
    const stopListening = this.backend.topics.on(record.topic, () => lease.refresh());
    try {
      const { input, transcript } = await record.readWork((read) => lease.persist(read));
      if (lease.lost) return;
      transcript.add({ answers: state.answers });
      this.questions = new TaskQuestions(lease, transcript, onSuspend);
      const call = this.callOf(state.taskId, input);
      const host = this.hostOf(input, transcript, this.questions);
      const run = (): Promise<void> =>
        record.server.background.run(call, host, (ending) => this.settle(ending, call));
      await (this.backend.options.context?.restore(
        call.request,
        openSnapshot(input.snapshot).captured,
        run,
      ) ?? run());
    } catch (error) {
      if (lease.lost && !this.questions) return;
      const patch = failure(conceal(error, undefined, 'The task could not be run.'));
      await lease.write(() => patch).catch(() => {});
    } finally {
      stopListening();
      lease.end();
    }
  }

  /** At shutdown: a resumable task is left to another instance, and any other fails. */
  async surrender(restart = false): Promise<void> {
    const { lease, record } = this;
    lease.end();
    const state = await record.change(({ holder, resumable, attempts, turn }) => {
      if (holder !== lease.holder) return undefined;
      return resumable || restart
        ? { holder: undefined, attempts: attempts - 1, turn: turn + 1, suspected: undefined }
        : failure(
            'The instance that ran this task shut down before it finished. Check what it had done before you start it again.',
            'shutdown',
          );
    });
    if (state?.status === 'working') await record.enqueue(state);
  }

  private callOf(taskId: string, { params, meta, snapshot }: TaskInput): Call {
    const { request, added } = openSnapshot(snapshot);
    const args = { ...(params.arguments as object), ...added };
    // Tells what the client sent from what the app has added.
    const source = JSON.stringify({ params });
    const exchange: Exchange = {
      ...syntheticHttp(request),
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
      { id: taskId, method: 'tools/call', params: { ...params, arguments: args }, source },
      meta,
      exchange,
    );
    call.locals[TASK_LOCAL] = { taskId, restart: () => this.surrender(true) } satisfies TaskLocal;
    return call;
  }

  private hostOf({ chain }: TaskInput, transcript: Transcript, questions: TaskQuestions): ConversationHost {
    return {
      id: chain,
      transcript,
      secure: () => Promise.resolve(),
      awaitAnswer: (key, question) => questions.ask(key, question),
      saveStep: (key, step) => this.saveStep(key, step, transcript),
    };
  }

  private async saveStep(key: string, step: Step, { memos }: Transcript): Promise<void> {
    const starting = step.value === undefined && !step.failure;
    if (starting && this.leaving && this.resumable) {
      this.heldAtStep = true;
      await new Promise<void>((resolve) => this.lease.whenLost(resolve));
      throw stopped();
    }
    this.openSteps.add(key);
    await this.lease.write(() => ({}), {
      [`step ${key}`]: { steps: [[key, step]] },
      memos: { memos: [...memos] },
    });
    if (!starting) this.openSteps.delete(key);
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

  private settle(ending: { result: Result } | { error: McpError }, call: Call): Promise<boolean> {
    const patch: Patch =
      'result' in ending
        ? {
            status: 'completed',
            statusMessage: undefined,
            result: { ...ending.result, resultType: 'complete' },
          }
        : { status: 'failed', statusMessage: ending.error.message, error: ending.error.toJSON() };
    const marks = call.passage?.().marks ?? [];
    return this.lease
      .write(({ passage }) => ({
        ...patch,
        passage: passage && { ...passage, marks: [...new Set([...passage.marks, ...marks])] },
      }))
      .then(isFinished, () => false);
  }
}
