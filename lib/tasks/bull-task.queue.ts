import type { ConnectionOptions, Queue, Worker } from 'bullmq';
import { digest, importPeer } from '../extension/index.js';
import type { McpRedisConnection } from '../redis/mcp-redis.connection.js';
import { type Attend, type TaskJob, TaskQueue } from './task.queue.js';

type BullMq = typeof import('bullmq');

// A dead worker's job comes back within seconds. It may do so any number of times: the task's record counts the attempts.
const STALL_SETTINGS = {
  lockDuration: 6000,
  stalledInterval: 2000,
  maxStalledCount: Number.MAX_SAFE_INTEGER,
};

/** One BullMQ queue for each server. A job holds no data of users, only the key of its task. */
export class BullTaskQueue extends TaskQueue {
  private readonly queues = new Map<string, Queue<TaskJob>>();
  private readonly workers: Worker<TaskJob>[] = [];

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
    const options = { jobId: `${job.key}-${job.turn}`, delay, removeOnComplete: true, removeOnFail: true };
    await this.queueOf(job.server).add('v1', job, options);
  }

  work(server: string, concurrency: number, attend: Attend): Promise<void> {
    const { Worker, DelayedError } = this.bullmq;
    const worker = new Worker<TaskJob>(
      'tasks',
      async (job, token) => {
        const again = await attend(job.data);
        if (again === undefined) return;
        await job.moveToDelayed(Date.now() + again, token);
        throw new DelayedError();
      },
      { ...this.settings(server), ...STALL_SETTINGS, concurrency },
    );
    // The connection reports its own failures.
    this.workers.push(worker.on('error', () => {}));
    return Promise.resolve();
  }

  async pause(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.pause(true)));
  }

  async close(): Promise<void> {
    await Promise.allSettled([
      ...this.workers.map((worker) => worker.close(true)),
      ...[...this.queues.values()].map((queue) => queue.close()),
    ]);
  }

  private queueOf(server: string): Queue<TaskJob> {
    const queue =
      this.queues.get(server) ??
      new this.bullmq.Queue<TaskJob>('tasks', this.settings(server)).on('error', () => {});
    this.queues.set(server, queue);
    return queue;
  }

  /** The braces keep a queue's keys in one slot of a Cluster. */
  private settings(server: string): { connection: ConnectionOptions; prefix: string } {
    const connection = this.redis.duplicate({
      maxRetriesPerRequest: null,
      keyPrefix: '',
    }) as ConnectionOptions;
    return { connection, prefix: `${this.redis.keyPrefix}queue:{${digest(server).slice(0, 12)}}` };
  }
}
