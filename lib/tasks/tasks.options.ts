import { ConfigurableModuleBuilder } from '@nestjs/common';
import type { HostRequest } from '../extension/index.js';

/** Carries what the app knows about a request into the worker. */
export interface TaskContextHook<Captured = unknown> {
  /** Gives JSON to store with the task. Leave credentials out. */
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

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: TASKS_OPTIONS } =
  new ConfigurableModuleBuilder<McpTasksOptions>({
    moduleName: 'McpTasks',
  })
    .setClassMethodName('forRoot')
    .build();
