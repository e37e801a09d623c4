import { applyDecorators, SetMetadata } from '@nestjs/common';
import { RequiresExtension } from '../extension/index.js';

export const TASKS = 'io.modelcontextprotocol/tasks';

export interface TaskOptions {
  /** Refuses clients that cannot follow a task, in place of running inline for them. */
  required?: boolean;
  /** If its worker dies, runs it again elsewhere. Every effect must then be in `once` or `onCommit`. */
  resumable?: boolean;
  /** Starts inline, where it may ask the user, and becomes a task at `TaskContext.start()`. */
  deferred?: boolean;
  /** How long it may take, waiting included. Default: one hour. */
  ttlMs?: number;
  /** Default: one second. */
  pollIntervalMs?: number;
}

const TASK = 'nest-mcp-kit:task';

export const taskOptionsOf = (method: object): TaskOptions | undefined =>
  Reflect.getMetadata(TASK, method) as TaskOptions | undefined;

const MAX_MS = 2 ** 31 - 1;

export function assertValidTask(options: TaskOptions): void {
  for (const name of ['ttlMs', 'pollIntervalMs'] as const) {
    const value = options[name] ?? 1;
    if (!Number.isInteger(value) || value < 1 || value > MAX_MS)
      throw new Error(`@Task's ${name} is not valid. Give whole milliseconds, up to 24 days.`);
  }
}

/** Runs a `@Tool` in the background. The client gets an id at once, and polls for the result. */
export function Task(options: TaskOptions = {}): MethodDecorator {
  return applyDecorators(
    SetMetadata(TASK, options),
    RequiresExtension({ decorator: '@Task', extension: TASKS, module: 'McpTasksModule.forRoot()' }),
  );
}
