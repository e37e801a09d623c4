import { setTimeout } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { conceal, McpServers } from '../../extension/index.js';
import { TaskBackend } from '../task.backend.js';
import type { TaskJob } from '../queue/task.queue.js';
import type { TaskRecord } from '../record/task.record.js';
import { TaskRun } from './task.run.js';
import {
  EXPIRED,
  failure,
  HEARTBEAT_MS,
  isFinished,
  LEASE_MS,
  MAX_ATTEMPTS,
  type Patch,
  type TaskState,
} from '../record/task.state.js';

const RETRY_MS = 1000;
/** After an outage of the store, or by a fast clock, every lease looks stale. A live holder has this long to say so. */
const GRACE_MS = 3000;

/** Starts tasks, and deals with those whose worker has died. */
@Injectable()
export class TaskWorker implements OnApplicationBootstrap, OnApplicationShutdown {
  /** By holder. */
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
    const found = await record.read();
    const state = await this.judge(record, found);
    if (!found || !state?.suspected || found.leaseUntil > Date.now() - LEASE_MS) return state;
    // Nobody has looked for long, so this reader waits for the verdict and is not told of a dead worker "working".
    await setTimeout(Math.min(Math.max(state.leaseUntil - Date.now(), 0), GRACE_MS) + 10);
    return this.judge(record, await record.read());
  }

  drain(): Promise<void> {
    return (this.draining ??= this.finishRuns());
  }

  private async judge(record: TaskRecord, state: TaskState | undefined): Promise<TaskState | undefined> {
    if (!state || !this.verdict(state)) return state;
    const judged = await record.change((current) => this.verdict(current));
    if (judged?.suspected && !isFinished(judged)) await record.announce();
    return judged;
  }

  private isSilent({ status, holder, leaseUntil }: TaskState): boolean {
    return status === 'working' && holder !== undefined && leaseUntil < Date.now() && !this.runs.has(holder);
  }

  private verdict(state: TaskState): Patch | undefined {
    if (isFinished(state)) return undefined;
    if (Date.now() >= state.createdAt + state.ttlMs) return EXPIRED;
    if (!this.isSilent(state)) return undefined;
    if (!state.suspected) return { suspected: true, leaseUntil: Date.now() + GRACE_MS };
    if (state.resumable && state.attempts < MAX_ATTEMPTS) return undefined;
    const times = state.resumable ? `, on each of ${MAX_ATTEMPTS} attempts` : '';
    return failure(
      `The worker that ran this task stopped responding${times}. Check what it had done before you start it again.`,
      'worker_lost',
    );
  }

  private isAvailable(state: TaskState): boolean {
    // In this order: a lease that runs out between the two checks must not be taken without a verdict.
    return (
      state.status === 'working' &&
      (state.holder === undefined || this.isSilent(state)) &&
      !this.verdict(state)
    );
  }

  private async attend({ server, key, turn }: TaskJob): Promise<number | undefined> {
    const record = this.backend.record(this.servers.get(server), key);
    const found = await this.judge(record, await record.read());
    if (found?.status !== 'working' || found.turn > turn) return undefined;
    if (this.draining) return RETRY_MS;
    if (this.isAvailable(found))
      return !this.backend.store.overfull && (await this.start(record)) ? undefined : RETRY_MS;

    // Its worker may be alive, and have missed the news of an answer.
    await record.announce();
    return Math.min(Math.max(found.leaseUntil - Date.now(), 0) + 100, HEARTBEAT_MS);
  }

  /** Resolves when the run no longer needs its slot, with false if another came first. */
  private async start(record: TaskRecord): Promise<boolean> {
    const run = new TaskRun(record, this.backend);
    const forget = (): boolean => this.runs.delete(run.lease.holder);
    // Known before it has the lease, so that a shutdown cannot miss it.
    this.runs.set(run.lease.holder, run);
    const state = await run.lease.acquire((current) => this.isAvailable(current)).catch(() => undefined);
    if (!state) {
      forget();
      return false;
    }
    await new Promise<void>((freeSlot) => {
      run.lease.whenLost(freeSlot);
      void run.run(state, freeSlot).then(forget);
    });
    return true;
  }

  private retry(error: unknown): number {
    conceal(error, undefined);
    return RETRY_MS;
  }

  private async finishRuns(): Promise<void> {
    for (const run of this.runs.values()) run.windDown();
    await this.backend.queue.pause();
    const deadline = Date.now() + Math.max(...this.servers.all.map(({ config }) => config.limits.shutdownMs));
    const handovers: Promise<void>[] = [];
    const surrender = (runs: TaskRun[]): void => {
      for (const run of runs) if (!run.lease.lost) handovers.push(run.surrender().catch(() => {}));
    };
    while (Date.now() < deadline && [...this.runs.values()].some(({ working }) => working)) {
      surrender([...this.runs.values()].filter(({ movable }) => movable));
      await setTimeout(20);
    }
    surrender([...this.runs.values()]);
    await Promise.all(handovers);
  }
}
