import { Injectable } from '@nestjs/common';
import { type Call, digest, isSameCaller, McpServers, refuseNewerFormat } from '../extension/index.js';
import { McpError } from '../index.js';
import { TaskBackend } from './task.backend.js';
import { TASKS } from './task.decorator.js';
import { taskKey, type TaskRecord } from './record/task.record.js';
import type { TaskState } from './record/task.state.js';
import { TaskWorker } from './worker/task.worker.js';

export const followsTasks = ({ meta }: Call): boolean => Boolean(meta.clientCapabilities.extensions?.[TASKS]);

export function assertFollowsTasks(call: Call): void {
  if (!followsTasks(call)) throw McpError.missingCapability({ extensions: { [TASKS]: {} } });
}

/** Finds a task for its owner. To anyone else it does not exist. */
@Injectable()
export class TaskAccess {
  constructor(
    private readonly backend: TaskBackend,
    private readonly servers: McpServers,
    private readonly worker: TaskWorker,
  ) {}

  async find(call: Call, taskId: string): Promise<{ record: TaskRecord; state: TaskState } | undefined> {
    const server = this.servers.get(call.server.info.name);
    const record = this.backend.record(server, taskKey(server, taskId));
    const state = await this.worker.inspect(record);
    // Hashed, so that the time of the comparison says nothing about the id.
    if (!state || digest(state.taskId) !== digest(taskId)) return undefined;
    const tool = server.catalog.find('tools', state.tool);
    if (!(await isSameCaller(state.caller, call, tool?.handler))) return undefined;
    // The owner may have come back with a token that allows less.
    if (tool) await server.authorize(call, tool);
    // Its job may have been lost with an instance or with Redis; adding it again is harmless.
    if (state.status === 'working' && state.leaseUntil < Date.now()) await record.enqueue(state);
    return { record, state };
  }

  async get(call: Call, taskId: string): Promise<{ record: TaskRecord; state: TaskState }> {
    assertFollowsTasks(call);
    refuseNewerFormat(taskId, 'The task id');
    const task = await this.find(call, taskId);
    if (!task) throw McpError.invalidParams('Task not found. It may have expired.');
    if (call.notes) call.notes.chainId = task.state.origin.chainId;
    return task;
  }
}
