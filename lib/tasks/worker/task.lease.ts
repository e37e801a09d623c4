import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StoredTranscript } from '../../extension/index.js';
import { ToolError } from '../../index.js';
import type { TaskRecord } from '../record/task.record.js';
import {
  EXPIRED,
  HEARTBEAT_MS,
  isFinished,
  LEASE_MS,
  type Patch,
  type TaskState,
} from '../record/task.state.js';

const RETRY_MS = 500;

export const stopped = (): ToolError => new ToolError('The task was stopped.');

const renewal = (): Patch => ({ leaseUntil: Date.now() + LEASE_MS, suspected: undefined });

/** A run's sole right to write to its task, kept alive while the task works and ended by cancel, expiry or takeover. */
export class TaskLease {
  readonly holder = randomUUID();
  lost = false;
  private readonly onLost: (() => void)[] = [];
  private writes: Promise<unknown> = Promise.resolve();
  private heartbeat?: NodeJS.Timeout;
  private expiry?: NodeJS.Timeout;

  constructor(
    readonly record: TaskRecord,
    private readonly onState: (state: TaskState) => void,
  ) {}

  async acquire(available: (state: TaskState) => boolean): Promise<TaskState | undefined> {
    const { holder } = this;
    // A write that timed out may have landed, and giving up would leave the task to a holder that never ran.
    const state = await this.persist(() =>
      this.record.change((current) =>
        available(current) ? { holder, attempts: current.attempts + 1, ...renewal() } : undefined,
      ),
    );
    if (state?.holder !== holder || this.lost) return undefined;
    this.expiry = setTimeout(() => this.expire(), state.createdAt + state.ttlMs - Date.now()).unref();
    this.observe(state);
    return state;
  }

  whenLost(listener: () => void): void {
    if (this.lost) listener();
    else this.onLost.push(listener);
  }

  /** Writes in order, and sits out an outage of the store. Rejects once the task is no longer this run's. */
  write(
    decide: (state: TaskState) => Patch,
    additions?: Record<string, StoredTranscript>,
  ): Promise<TaskState> {
    const mine = (state: TaskState): Patch | undefined =>
      state.holder === this.holder ? { ...renewal(), ...decide(state) } : undefined;
    const writing = this.writes.then(async () => {
      const state = await this.persist(() => this.record.change(mine, additions));
      this.observe(state);
      if (state?.holder !== this.holder) throw stopped();
      return state;
    });
    this.writes = writing.catch(() => {});
    return writing;
  }

  /** Repeats an operation of the store until it answers or the lease ends. */
  async persist<T>(operation: () => Promise<T>): Promise<T> {
    while (!this.lost) {
      try {
        return await operation();
      } catch {
        await sleep(RETRY_MS);
      }
    }
    throw stopped();
  }

  /** Catches up with what others have written. */
  refresh(): void {
    this.writes = this.writes
      .then(async () => (this.lost ? undefined : this.observe(await this.record.read())))
      .catch(() => {});
  }

  end(): void {
    this.lost = true;
    clearTimeout(this.heartbeat);
    clearTimeout(this.expiry);
    for (const listener of this.onLost.splice(0)) listener();
  }

  private observe(state: TaskState | undefined): void {
    if (state?.holder !== this.holder || this.lost) return this.end();
    clearTimeout(this.heartbeat);
    if (isFinished(state)) clearTimeout(this.expiry);
    // A waiting task costs the store nothing: its worker is checked on when the answer comes.
    if (state.status === 'working') {
      const due = state.suspected ? 0 : state.leaseUntil - LEASE_MS + HEARTBEAT_MS - Date.now();
      this.heartbeat = setTimeout(
        () => void this.write(() => ({})).catch(() => {}),
        Math.min(due, HEARTBEAT_MS),
      ).unref();
    }
    this.onState(state);
  }

  private expire(): void {
    this.end();
    this.record.change(() => EXPIRED).catch(() => {});
  }
}
