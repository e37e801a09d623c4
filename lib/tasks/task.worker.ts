import { setTimeout } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { conceal, McpServers } from '../extension/index.js';
import { TaskBackend } from './task.backend.js';
import type { TaskJob } from './task.queue.js';
import type { TaskRecord } from './task.record.js';
import { TaskRun } from './task.run.js';
import {
  EXPIRED,
  failure,
  HEARTBEAT_MS,
  isFinished,
  MAX_ATTEMPTS,
  type Patch,
  type TaskState,
} from './task.state.js';

const RETRY_MS = 1000;

/** Starts tasks, and deals with those whose worker has died. */
@Injectable()
export class TaskWorker implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly runs = new Map<string, TaskRun>();
  private draining?: Promise<void>;

  constructor(
    private readonly backend: TaskBackend,
    private readonly servers: McpServers,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    const { worker = true, concurrency = 16 } = this.backend.options;
    if (!worker) return;
    for (const { config } of this.servers.all) {
      await this.backend.queue.work(config.info.name, concurrency, (job) =>
        this.attend(job).catch((error: unknown) => this.retry(error)),
      );
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.backend.queue.close();
  }

  /** The task's state, once it has been failed if it expired or lost its worker. Readers call this too, since every worker may be gone. */
  async inspect(record: TaskRecord): Promise<TaskState | undefined> {
    const state = await record.read();
    return state && this.verdict(record, state)
      ? record.change((current) => this.verdict(record, current))
      : state;
  }

  drain(): Promise<void> {
    return (this.draining ??= this.finishRuns());
  }

  private isOrphaned({ key }: TaskRecord, { status, holder, leaseUntil }: TaskState): boolean {
    return (
      status === 'working' &&
      holder !== undefined &&
      leaseUntil < Date.now() &&
      this.runs.get(key)?.lease.holder !== holder
    );
  }

  private verdict(record: TaskRecord, state: TaskState): Patch | undefined {
    if (isFinished(state)) return undefined;
    if (Date.now() >= state.createdAt + state.ttlMs) return EXPIRED;
    if (!this.isOrphaned(record, state) || (state.resumable && state.attempts < MAX_ATTEMPTS))
      return undefined;
    const times = state.resumable ? `, on each of ${MAX_ATTEMPTS} attempts` : '';
    return failure(
      `The worker that ran this task stopped responding${times}. Check what it had done before you start it again.`,
    );
  }

  private async attend({ server, key, turn }: TaskJob): Promise<number | undefined> {
    const record = this.backend.record(this.servers.get(server), key);
    const available = (state: TaskState): boolean =>
      state.status === 'working' &&
      !this.verdict(record, state) &&
      (state.holder === undefined || this.isOrphaned(record, state));
    const found = await this.inspect(record);
    if (found?.status !== 'working' || found.turn > turn) return undefined;
    if (this.draining) return RETRY_MS;

    const run = new TaskRun(record, this.backend);
    const state = available(found) ? await run.lease.acquire(available) : undefined;
    if (!state) {
      // Its worker is alive, but may have missed the news of an answer.
      await record.announce();
      return HEARTBEAT_MS;
    }
    this.runs.set(key, run);
    await new Promise<void>((freeSlot) => {
      run.lease.whenLost(freeSlot);
      void run.run(state, freeSlot).then(() => this.runs.get(key) === run && this.runs.delete(key));
    });
    return undefined;
  }

  private retry(error: unknown): number {
    conceal(error, undefined);
    return RETRY_MS;
  }

  private async finishRuns(): Promise<void> {
    await this.backend.queue.pause();
    const deadline = Date.now() + Math.max(...this.servers.all.map(({ config }) => config.limits.shutdownMs));
    while (Date.now() < deadline && [...this.runs.values()].some(({ working }) => working))
      await setTimeout(20);
    await Promise.allSettled([...this.runs.values()].map((run) => run.surrender()));
  }
}
