import { ConfigurableModuleBuilder } from '@nestjs/common';
import { unknownOptions } from '../extension/index.js';
import type { HostRequest } from '../index.js';

/** Carries what the app knows about a request into the worker. */
export interface TaskContextHook<Captured = unknown> {
  /** Gives data to store with the task. What looks like a credential is left out. */
  capture(request: HostRequest): Captured | Promise<Captured>;
  /** Puts it back on the worker's request, or in an async-local store, and calls `run`. */
  restore(request: HostRequest, captured: Captured, run: () => Promise<void>): Promise<void>;
}

export interface McpTasksOptions {
  /** False on an instance that only serves the API. Default: true. */
  worker?: boolean;
  /** Tasks that one instance starts at a time. One that has asked a question no longer counts. Default: 16. */
  concurrency?: number;
  /** Unfinished tasks that one caller may have. Default: 1,000. */
  maxLiveTasks?: number;
  /** How long a finished task stays readable, at least. Default: 15 minutes. */
  retainMs?: number;
  context?: TaskContextHook;
}

export function* optionProblems(options: McpTasksOptions, inProcess: boolean): Iterable<string> {
  yield* unknownOptions(options, {
    worker: true,
    concurrency: true,
    maxLiveTasks: true,
    retainMs: true,
    context: true,
  });
  for (const name of ['concurrency', 'maxLiveTasks', 'retainMs'] as const) {
    const value = options[name] ?? 1;
    if (!Number.isSafeInteger(value) || value < 1)
      yield `"${name}" is not valid. Give a whole number above 0.`;
  }
  const { worker = true, context } = options;
  if (typeof worker !== 'boolean') yield '"worker" is not valid. Give true or false.';
  if (!worker && inProcess)
    yield '"worker" is false, so nothing would run the tasks. Import McpRedisModule and keep the TaskStore shared, or remove the option.';
  if (context && (typeof context.capture !== 'function' || typeof context.restore !== 'function'))
    yield '"context" is not complete. Give it both capture() and restore().';
}

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: TASKS_OPTIONS } =
  new ConfigurableModuleBuilder<McpTasksOptions>({
    moduleName: 'McpTasks',
  })
    .setClassMethodName('forRoot')
    .build();
