import { Inject, Injectable } from '@nestjs/common';
import { AuditTrail, type McpServer, Topics } from '../extension/index.js';
import { TaskQueue } from './queue/task.queue.js';
import { type Backend, TaskRecord } from './record/task.record.js';
import { TaskStore } from './store/task.store.js';
import { type McpTasksOptions, TASKS_OPTIONS } from './tasks.options.js';

@Injectable()
export class TaskBackend implements Backend {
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

  record(server: McpServer, key: string): TaskRecord {
    return new TaskRecord(server, key, this);
  }
}
