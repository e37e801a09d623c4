import { AsyncResource } from 'node:async_hooks';
import { type Attend, jobId, type TaskJob, TaskQueue } from './task.queue.js';

interface Lane {
  free: number;
  attend: Attend;
  ready: Set<TaskJob>;
}

/** Runs tasks in this process, a limited number at a time. */
export class LocalTaskQueue extends TaskQueue {
  private readonly lanes = new Map<string, Lane>();
  private readonly known = new Set<string>();
  // As in a worker process, a task must not see the async-local stores of the request that made it.
  private readonly detached = new AsyncResource('McpTaskQueue');

  add(job: TaskJob, delayMs = 0): Promise<void> {
    const id = jobId(job);
    if (!this.known.has(id)) this.schedule(job, delayMs);
    this.known.add(id);
    return Promise.resolve();
  }

  work(server: string, concurrency: number, attend: Attend): Promise<void> {
    this.lanes.set(server, { free: concurrency, attend, ready: new Set() });
    return Promise.resolve();
  }

  pause(): Promise<void> {
    this.lanes.clear();
    return Promise.resolve();
  }

  close(): Promise<void> {
    return this.pause();
  }

  private schedule(job: TaskJob, delayMs: number): void {
    const offer = (): void => {
      this.lanes.get(job.server)?.ready.add(job);
      void this.take(job.server);
    };
    this.detached.runInAsyncScope(() =>
      delayMs > 0 ? setTimeout(offer, delayMs).unref() : setImmediate(offer),
    );
  }

  private async take(server: string): Promise<void> {
    const lane = this.lanes.get(server);
    const job = lane?.ready.values().next().value;
    if (!lane || !job || lane.free === 0) return;
    lane.ready.delete(job);
    lane.free--;
    const again = await lane.attend(job);
    lane.free++;
    if (again === undefined) this.known.delete(jobId(job));
    else this.schedule(job, again);
    void this.take(server);
  }
}
