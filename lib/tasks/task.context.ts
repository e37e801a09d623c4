import { Injectable } from '@nestjs/common';
import { ElicitContext } from '../index.js';

export const TASK_LOCAL = Symbol.for('nest-mcp-kit:task');

export interface TaskLocal {
  taskId?: string;
  handOff?(): never;
  /** In a worker: gives the task back to the queue, to run from the top. For the test client's replay mode. */
  restart?(): Promise<void>;
}

/** An `ElicitContext` that also knows of the task. */
@Injectable()
export class TaskContext extends ElicitContext {
  /** Undefined while the handler runs inline. */
  get taskId(): string | undefined {
    return this.local?.taskId;
  }

  /**
   * In a `@Task({ deferred: true })` tool: ends the request with a task, in which the handler runs again from the top
   * with its answers and steps, and passes this line. Where there will be no task, it does nothing.
   */
  start(): Promise<void> {
    const started = new Promise<void>((resolve) => resolve(this.local?.handOff?.()));
    // As with the other helpers, a missing `await` must not end the process.
    started.catch(() => {});
    return started;
  }

  private get local(): TaskLocal | undefined {
    return this.source.current()?.locals[TASK_LOCAL] as TaskLocal | undefined;
  }
}
