import { setTimeout } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type { ConnectionOptions, Queue, Worker } from 'bullmq';
import { digest, importPeer } from '../../extension/index.js';
import type { McpRedisConnection } from '../../redis/mcp-redis.connection.js';
import { describeRedisError } from '../../redis/redis-error.js';
import { type Attend, jobId, type TaskJob, TaskQueue } from './task.queue.js';

type BullMq = typeof import('bullmq');

/** The name of every job. */
const JOB_FORMAT = 'v1';
const NEWER_JOB_DELAY_MS = 1000;
const LOG_INTERVAL_MS = 30_000;
const RETRY_MS = 500;
const SWEEP_INTERVAL_MS = 1000;
const SWEEP_BATCH = 20;

// A dead worker's job comes back within seconds. It may do so any number of times: the task's record counts the attempts.
const WORKER_SETTINGS = {
  lockDuration: 4000,
  stalledInterval: 1000,
  maxStalledCount: Number.MAX_SAFE_INTEGER,
  // BullMQ does not clear these two timers when it closes, so they bound how long a process lingers.
  runRetryDelay: 500,
  drainDelay: 1,
};

// BullMQ never recovers from a failure of its first connect or command, so these wait out an outage.
const CONNECTION_SETTINGS = {
  lazyConnect: false,
  enableOfflineQueue: true,
  maxRetriesPerRequest: null,
  commandTimeout: undefined,
  socketTimeout: 10_000,
  keyPrefix: '',
};

/** One BullMQ queue for each server. A job holds no data of users, only the key of its task. */
export class BullTaskQueue extends TaskQueue {
  private readonly logger = new Logger('McpTasks');
  private readonly queues = new Map<string, Queue<TaskJob>>();
  private readonly workers: Worker<TaskJob>[] = [];
  /** The ids of jobs that Redis has refused so far. */
  private readonly refused = new Set<string>();
  /** By server. */
  private readonly nextSweep = new Map<string, number>();
  private connection?: ConnectionOptions;
  private closed = false;
  private quietUntil = 0;

  private constructor(
    private readonly bullmq: BullMq,
    private readonly redis: McpRedisConnection,
  ) {
    super();
  }

  static async create(redis: McpRedisConnection): Promise<BullTaskQueue> {
    return new BullTaskQueue(
      await importPeer('bullmq', 'McpTasksModule with Redis', () => import('bullmq')),
      redis,
    );
  }

  async add(job: TaskJob, delay = 0): Promise<void> {
    if (this.closed) return;
    const options = { jobId: jobId(job), delay, removeOnComplete: true, removeOnFail: true };
    const add = (): Promise<unknown> => this.queueOf(job.server).add(JOB_FORMAT, job, options);
    try {
      await add();
    } catch (error) {
      void this.insist(job, add);
      throw error;
    }
    this.sweep(job.server).catch(() => {});
  }

  work(server: string, concurrency: number, attend: Attend): Promise<void> {
    const { Worker, DelayedError } = this.bullmq;
    const worker = new Worker<TaskJob>(
      'tasks',
      async (job, token) => {
        const again = job.name === JOB_FORMAT ? await attend(job.data) : this.leave(job.name);
        if (again === undefined) return;
        await job.moveToDelayed(Date.now() + again, token);
        throw new DelayedError();
      },
      { ...this.settings(server), ...WORKER_SETTINGS, concurrency },
    );
    // The connection reports its own failures, but knows nothing of a command that Redis refuses.
    worker.on('error', (error) => {
      if (error.name === 'ReplyError') this.report(`Redis refused a worker: ${describeRedisError(error)}`);
    });
    this.workers.push(worker);
    return Promise.resolve();
  }

  /** A paused BullMQ worker would still take one job. The jobs that a closed one holds stall, and others look in on their tasks. */
  async pause(): Promise<void> {
    await Promise.allSettled(this.workers.map((worker) => worker.close(true)));
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([this.pause(), ...[...this.queues.values()].map((queue) => queue.close())]);
  }

  /** The task is stored and its client may never poll, so the job must outlast a failover or a full Redis. */
  private async insist(job: TaskJob, add: () => Promise<unknown>): Promise<void> {
    const id = jobId(job);
    if (this.refused.has(id)) return;
    this.refused.add(id);
    do await setTimeout(RETRY_MS, undefined, { ref: false });
    while (!this.closed && Date.now() < job.until && !(await add().catch(() => false)));
    this.refused.delete(id);
  }

  /** BullMQ's keys never expire, so with no worker free the jobs of tasks that are gone would pile up. */
  private async sweep(server: string): Promise<void> {
    if (Date.now() < (this.nextSweep.get(server) ?? 0)) return;
    this.nextSweep.set(server, Date.now() + SWEEP_INTERVAL_MS);
    while (!this.closed) {
      const oldest = await this.queueOf(server).getJobs(['wait', 'delayed'], 0, SWEEP_BATCH - 1, true);
      // A job that a worker finishes meanwhile is listed as undefined.
      const useless = oldest.filter((job) => job?.name === JOB_FORMAT && job.data.until < Date.now());
      if (useless.length === 0) return;
      await Promise.all(useless.map((job) => job.remove()));
    }
  }

  /** Gives the time after which the job is offered again. */
  private leave(format: string): number {
    this.report(`A job of format ${JSON.stringify(format)} is left for a worker with a newer nest-mcp-kit.`);
    return NEWER_JOB_DELAY_MS;
  }

  private report(problem: string): void {
    if (Date.now() < this.quietUntil) return;
    this.quietUntil = Date.now() + LOG_INTERVAL_MS;
    this.logger.error(problem);
  }

  private queueOf(server: string): Queue<TaskJob> {
    const queue =
      this.queues.get(server) ??
      new this.bullmq.Queue<TaskJob>('tasks', {
        ...this.settings(server),
        streams: { events: { maxLen: 100 } },
      }).on('error', () => {});
    this.queues.set(server, queue);
    return queue;
  }

  /** The braces keep a queue's keys in one slot of a Cluster. */
  private settings(server: string): { connection: ConnectionOptions; prefix: string } {
    const { client, keyPrefix } = this.redis;
    this.connection ??= this.redis.duplicate(CONNECTION_SETTINGS) as ConnectionOptions;
    // BullMQ refuses a client with a prefix, but apps that share a Redis rely on theirs.
    const prefix = `${client.options.keyPrefix ?? ''}${keyPrefix}queue:{${digest(server).slice(0, 12)}}`;
    return { connection: this.connection, prefix };
  }
}
