import { Injectable } from '@nestjs/common';
import {
  type Call,
  digest,
  type Entry,
  isSameCaller,
  McpServers,
  type Passage,
  refuseNewerFormat,
  type Subscription,
} from '../extension/index.js';
import { McpError } from '../index.js';
import { TaskBackend } from './task.backend.js';
import { TASKS } from './task.decorator.js';
import { taskKey, type TaskRecord } from './record/task.record.js';
import { openSnapshot } from './record/request-snapshot.js';
import type { TaskState } from './record/task.state.js';
import { watchTask } from './task.watch.js';
import { TaskWorker } from './worker/task.worker.js';

export const followsTasks = ({ meta }: Call): boolean => Boolean(meta.clientCapabilities.extensions?.[TASKS]);

export function assertFollowsTasks(call: Call): void {
  if (!followsTasks(call)) throw McpError.missingCapability({ extensions: { [TASKS]: {} } });
}

/** What a request wants of a task. Only a read is shown its result. */
type Purpose = 'read' | 'watch' | 'change';

/** Its job may have been lost with an instance or with Redis; adding it again is harmless. */
async function requeue(record: TaskRecord, state?: TaskState): Promise<void> {
  if (state?.status === 'working' && state.leaseUntil < Date.now()) await record.enqueue(state);
}

/** Leaves a route's task to the route's middleware. */
async function revisit(
  call: Call,
  entry: Entry,
  record: TaskRecord,
  state: TaskState,
  purpose: Purpose,
): Promise<TaskState | undefined> {
  const { caller, passage, status, updatedAt, result } = state;
  const poll = { news: `${record.key} ${status} ${updatedAt}`, isProgress: status === 'working' };
  const seen = await entry.entrance?.revisit(call, {
    entry,
    caller,
    passage: passage as Passage,
    poll: purpose === 'change' || result ? undefined : poll,
    result: purpose === 'read' ? result : undefined,
    async load() {
      const { input } = await record.readWork((read) => read());
      return { args: input.sent ?? {}, request: openSnapshot(input.snapshot).request };
    },
  });
  return seen && { ...state, result: seen.result && { ...seen.result, resultType: 'complete' } };
}

/** Finds a task for its owner. To anyone else it does not exist. */
@Injectable()
export class TaskAccess {
  constructor(
    private readonly backend: TaskBackend,
    private readonly servers: McpServers,
    private readonly worker: TaskWorker,
  ) {}

  async find(
    call: Call,
    taskId: string,
    purpose: Purpose,
  ): Promise<{ record: TaskRecord; state: TaskState } | undefined> {
    const server = this.servers.get(call.server.info.name);
    const record = this.backend.record(server, taskKey(server, taskId));
    const stored = await this.worker.inspect(record);
    // Hashed, so that the time of the comparison says nothing about the id.
    if (!stored || digest(stored.taskId) !== digest(taskId)) return undefined;
    const state = await this.admit(call, record, stored, purpose);
    if (!state) return undefined;
    await requeue(record, state);
    return { record, state };
  }

  async get(call: Call, taskId: string, purpose: Purpose): Promise<{ record: TaskRecord; state: TaskState }> {
    assertFollowsTasks(call);
    refuseNewerFormat(taskId, 'The task id');
    const task = await this.find(call, taskId, purpose);
    if (!task) throw McpError.invalidParams('Task not found. It may have expired.');
    if (call.notes) call.notes.chainId = task.state.origin.chainId;
    return task;
  }

  /** For a record that `find` has given. */
  watch(call: Call, record: TaskRecord, subscription: Subscription): void {
    watchTask(record.topic, subscription, {
      inspect: async () => {
        const state = await this.worker.inspect(record);
        await requeue(record, state);
        return state;
      },
      // Progress is covered by the check that opened the stream.
      admit: async (state) =>
        state.passage && state.status !== 'working' ? this.admit(call, record, state, 'read') : state,
    });
  }

  /** The task as this caller may see it. */
  private async admit(
    call: Call,
    record: TaskRecord,
    state: TaskState,
    purpose: Purpose,
  ): Promise<TaskState | undefined> {
    const { server } = record;
    const tool = server.catalog.find('tools', state.tool);
    const visible = state.passage
      ? tool && (await revisit(call, tool, record, state, purpose))
      : (await isSameCaller(state.caller, call, tool?.handler)) && state;
    if (!visible) {
      if (call.notes) call.notes.denied = true;
      return undefined;
    }
    // The owner may have come back with a token that allows less. A stranger must not learn what it takes.
    if (tool) await server.authorize(call, tool);
    return visible;
  }
}
