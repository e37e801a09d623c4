import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { assertValidOptions, AuditTrail, type McpServer, Topics } from '../extension/index.js';
import { LocalTaskQueue } from './queue/local-task.queue.js';
import { TaskQueue } from './queue/task.queue.js';
import { type RecordServices, TaskRecord } from './record/task.record.js';
import { TaskStore } from './store/task.store.js';
import { type McpTasksOptions, optionProblems, TASKS_OPTIONS } from './tasks.options.js';

/** The store, queue and options that all tasks of the app share. */
@Injectable()
export class TaskBackend implements RecordServices, OnModuleInit {
  readonly retainMs: number;

  constructor(
    readonly store: TaskStore,
    readonly queue: TaskQueue,
    readonly topics: Topics,
    @Inject(AuditTrail) readonly audit: AuditTrail | null,
    @Inject(TASKS_OPTIONS) readonly options: McpTasksOptions,
  ) {
    this.retainMs = options.retainMs ?? 15 * 60_000;
  }

  onModuleInit(): void {
    const inProcess = this.queue instanceof LocalTaskQueue || !this.store.shared;
    assertValidOptions('McpTasksModule', optionProblems(this.options, inProcess));
  }

  record(server: McpServer, key: string): TaskRecord {
    return new TaskRecord(server, key, this);
  }
}
