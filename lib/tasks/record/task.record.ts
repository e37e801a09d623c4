import { randomBytes } from 'node:crypto';
import {
  type AuditTrail,
  digest,
  FORMAT_PREFIX,
  type McpServer,
  refuseNewerFormat,
  type StoredTranscript,
  type Topics,
  Transcript,
  withinDeadline,
} from '../../extension/index.js';
import { auditChange } from './task.audit.js';
import type { TaskQueue } from '../queue/task.queue.js';
import { isFinished, type Patch, type TaskInput, type TaskState } from './task.state.js';
import type { TaskFields, TaskStore } from '../store/task.store.js';

export interface RecordServices {
  readonly store: TaskStore;
  readonly queue: TaskQueue;
  readonly topics: Topics;
  readonly retainMs: number;
  readonly audit: AuditTrail | null;
}

const STATE = 'state';
const INPUT = 'input';
/** Changes to these alone are nobody's news. */
const BOOKKEEPING = ['holder', 'leaseUntil', 'suspected', 'attempts', 'turn'];

const DIGEST_LENGTH = 43;
/** Left out of the key, so that a task is found whichever release made it. */
const ID_VERSION = /^v\d+\./;

/**
 * The first part comes from the chain alone and locates the record, so a repeated round cannot make a second task,
 * whichever secret its instance seals with. The rest makes the id unguessable.
 */
export const newTaskId = (chainId: string): string =>
  FORMAT_PREFIX + digest('task of', chainId) + randomBytes(16).toString('base64url');

export const taskKey = (server: McpServer, taskId: string): string =>
  digest('task', server.config.info.name, taskId.replace(ID_VERSION, '').slice(0, DIGEST_LENGTH));

/** One task in the store: sealed fields, changed by compare-and-set. */
export class TaskRecord {
  private latest?: { revision: number; state: TaskState };

  constructor(
    readonly server: McpServer,
    readonly key: string,
    private readonly backend: RecordServices,
  ) {}

  get topic(): string {
    return `task:${this.key}`;
  }

  /** False if the task exists. */
  create(state: TaskState, input: TaskInput, transcript: StoredTranscript): Promise<boolean> {
    const fields = this.seal({ [STATE]: state, [INPUT]: input, transcript });
    return this.bounded(this.backend.store.create(this.key, fields, state.ttlMs + this.backend.retainMs));
  }

  reserve({ caller: { owner }, ttlMs }: TaskState, max: number): Promise<boolean> {
    return this.bounded(this.backend.store.reserve(owner, this.key, ttlMs, max));
  }

  /** If this fails, the place is given back when the task would have expired. */
  async free({ caller: { owner } }: TaskState): Promise<void> {
    await this.bounded(this.backend.store.free(owner, this.key)).catch(() => {});
  }

  /** If this fails, the queue keeps trying, and so does a read of the task. */
  async enqueue({ turn, createdAt, ttlMs }: TaskState, delayMs?: number): Promise<void> {
    const until = createdAt + ttlMs + this.backend.retainMs;
    const job = { server: this.server.config.info.name, key: this.key, turn, until };
    await this.bounded(this.backend.queue.add(job, delayMs)).catch(() => {});
  }

  async read(): Promise<TaskState | undefined> {
    const stored = await this.bounded(this.backend.store.read(this.key, STATE));
    this.latest = stored && { revision: stored.revision, state: this.open(STATE, stored.fields) };
    return this.latest?.state;
  }

  /** `persist` repeats the read through an outage. */
  async readWork(
    persist: <T>(operation: () => Promise<T>) => Promise<T>,
  ): Promise<{ input: TaskInput; transcript: Transcript }> {
    const { fields = {} } = (await persist(() => this.bounded(this.backend.store.read(this.key)))) ?? {};
    const input = this.open<TaskInput>(INPUT, fields);
    const transcript = new Transcript().add(this.open('transcript', fields));
    for (const field of Object.keys(fields))
      if (field.startsWith('+')) transcript.add(this.open(field, fields));
    return { input, transcript };
  }

  /**
   * Applies `decide` to the current state, again if another writer came first, and gives the state that results.
   * A finished task is never changed. `additions` are parts of the transcript, written in the same step.
   */
  async change(
    decide: (state: TaskState) => Patch | undefined,
    additions: Record<string, StoredTranscript> = {},
  ): Promise<TaskState | undefined> {
    for (let fresh = false; ; fresh = true) {
      if (fresh || !this.latest) await this.read();
      if (!this.latest) return undefined;
      const { revision, state } = this.latest;
      const patch = isFinished(state) ? undefined : decide(state);
      if (!patch && !fresh && !isFinished(state)) continue;
      if (!patch) return state;

      const visible = Object.keys(patch).some((key) => !BOOKKEEPING.includes(key));
      const next = this.patched(state, patch, visible);
      const parts = Object.entries(additions).map(
        ([name, part]) => [`+${digest(this.key, name)}`, part] as const,
      );
      const fields = this.seal({ ...Object.fromEntries(parts), [STATE]: next });
      const ttlMs = next.createdAt + next.ttlMs - Date.now() + (isFinished(next) ? 0 : this.backend.retainMs);
      const updating = this.backend.store.update(this.key, revision, fields, Math.max(ttlMs, 1));
      // A write that lands after its deadline must still be announced.
      const followUp = updating.then(
        async (written) => {
          if (!written) return;
          if (this.backend.audit) auditChange(this.backend.audit, this.server.config, state, next);
          await Promise.all([visible && this.announce(), isFinished(next) && this.free(next)]);
        },
        () => {},
      );
      if (!(await this.bounded(updating))) continue;

      this.latest = { revision: revision + 1, state: next };
      await followUp;
      return next;
    }
  }

  announce(): Promise<void> {
    return this.backend.topics.publish(this.topic);
  }

  private patched(state: TaskState, patch: Patch, visible: boolean): TaskState {
    const now = Date.now();
    const next = { ...state, ...patch, updatedAt: visible ? now : state.updatedAt };
    if (!isFinished(next)) return next;
    return {
      ...next,
      pending: [],
      answers: [],
      ttlMs: Math.max(next.ttlMs, now - next.createdAt + this.backend.retainMs),
    };
  }

  private bounded<T>(operation: Promise<T>): Promise<T> {
    return withinDeadline(operation, this.server.config.limits.storeTimeoutMs);
  }

  private context(field: string): string {
    return `task v1 ${this.key} ${field}`;
  }

  private seal(values: Record<string, unknown>): TaskFields {
    return Object.fromEntries(
      Object.entries(values).map(([field, value]) => [
        field,
        this.server.sealer.seal(value, this.context(field)),
      ]),
    );
  }

  private open<T>(field: string, fields: TaskFields): T {
    const text = fields[field] ?? '';
    refuseNewerFormat(text, 'The record of this task');
    const value = this.server.sealer.open<T>(text, this.context(field));
    if (value === undefined)
      throw new Error('A task\'s record is gone, or was sealed with a "secret" that this instance lacks.');
    return value;
  }
}
