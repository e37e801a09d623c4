/** A request to see to a task: start it, or check that its worker is alive. */
export interface TaskJob {
  /** The server's name. */
  server: string;
  key: string;
  turn: number;
  /** When the task's record is gone at the latest, and the job with it is of no use. */
  until: number;
}

/** Jobs with the same id are one job. */
export const jobId = ({ key, turn }: TaskJob): string => `${key}-${turn}`;

/** Resolves when the job no longer needs its slot, with the delay after which it should come again, if any. Never rejects. */
export type Attend = (job: TaskJob) => Promise<number | undefined>;

export abstract class TaskQueue {
  abstract add(job: TaskJob, delayMs?: number): Promise<void>;

  /** Starts taking one server's jobs. */
  abstract work(server: string, concurrency: number, attend: Attend): Promise<void>;

  /** Takes no further jobs. It does not wait for those that are running. */
  abstract pause(): Promise<void>;

  abstract close(): Promise<void>;
}
