import {
  type Call,
  callerOf,
  Conversation,
  type Entry,
  isRecord,
  quote,
  type Result,
  subjectsOf,
  type Subscription,
  takeAnswers,
  unavailable,
} from '../extension/index.js';
import {
  Arg,
  type JsonObject,
  McpContext,
  McpError,
  McpExtension,
  type McpExtensionHooks,
  McpMethod,
} from '../index.js';
import { assertFollowsTasks, followsTasks, TaskAccess } from './task.access.js';
import { TASK_LOCAL, type TaskLocal } from './task.context.js';
import { TaskCreator } from './task.creator.js';
import { assertValidTask, taskOptionsOf, TASKS } from './task.decorator.js';
import { HEARTBEAT_MS, LEASE_MS, type Patch, type TaskState, toWire } from './record/task.state.js';
import { TaskStore } from './store/task.store.js';
import { TaskWorker } from './worker/task.worker.js';

const BY_ID = { nameParam: 'taskId', ignoreUnknownParams: true };
/** Kept from interceptors, which have had their turn at the result in the worker and must not reshape the protocol. */
const REPLY = Symbol('reply');

/** Runs with the async-local stores that the guards entered. */
const afterGuards = <T>({ guardScope }: Call, work: () => T): T =>
  guardScope ? guardScope.runInAsyncScope(work) : work();

function withAnswers(state: TaskState, responses: JsonObject, { notes }: Call): Patch | undefined {
  const taken = new Map(
    takeAnswers(
      state.pending.map(([wireKey, { asked }]) => [wireKey, asked]),
      responses,
    ),
  );
  if (notes) notes.answers = [...taken];
  if (taken.size === 0) return undefined;
  const answers = new Map(state.answers);
  for (const [wireKey, { key }] of state.pending) {
    const answer = taken.get(wireKey);
    if (answer) answers.set(key, answer);
  }
  const pending = state.pending.filter(([wireKey]) => !taken.has(wireKey));
  const resumed: Patch =
    pending.length > 0 ? {} : { status: 'working', turn: state.turn + 1, leaseUntil: Date.now() + LEASE_MS };
  return { pending, answers: [...answers], ...resumed };
}

/** The protocol's side of Tasks. */
@McpExtension(TASKS)
export class TasksExtension implements McpExtensionHooks {
  constructor(
    private readonly creator: TaskCreator,
    private readonly access: TaskAccess,
    private readonly worker: TaskWorker,
    private readonly store: TaskStore,
  ) {}

  @McpMethod('tasks/get', BY_ID)
  async get(@Arg('taskId') taskId: string, { call }: McpContext): Promise<void> {
    const { state } = await this.access.get(call as Call, taskId, 'read');
    (call as Call).locals[REPLY] = toWire(state);
  }

  @McpMethod('tasks/update', BY_ID)
  async update(@Arg('taskId') taskId: string, { call }: McpContext): Promise<void> {
    // Not an `@Arg`, which would refuse a question or a field named "constructor".
    const responses = (call as Call).params.inputResponses ?? {};
    if (!isRecord(responses)) throw McpError.invalidParams('"inputResponses" must be an object.');
    const { record, state: before } = await this.access.get(call as Call, taskId, 'change');
    if (this.store.overfull) throw unavailable('The task store is full. Send the answer again later.');
    const state = await record.change((current) => withAnswers(current, responses, call as Call));
    // The handler resumes where it waits. The job only steps in if that worker is gone.
    if (state?.status === 'working' && state.turn > before.turn)
      await record.enqueue(state, state.holder ? HEARTBEAT_MS : 0);
  }

  @McpMethod('tasks/cancel', BY_ID)
  async cancel(@Arg('taskId') taskId: string, { call }: McpContext): Promise<void> {
    const { record } = await this.access.get(call as Call, taskId, 'change');
    await record.change(() => ({
      status: 'cancelled',
      statusMessage: 'Cancelled by the client.',
      holder: undefined,
    }));
  }

  onEntry({ handler: { declaration } }: Entry): void {
    const options = taskOptionsOf(declaration.method);
    if (!options) return;
    if (declaration.kind !== 'Tool') throw new Error('only a tool can be a task. Remove @Task.');
    assertValidTask(options);
  }

  async aroundRequest(call: Call, next: () => Promise<Result>): Promise<Result> {
    const result = await next();
    // A recorded response may be replayed to a request that no longer declares the extension.
    if (result.resultType === 'task') assertFollowsTasks(call);
    return (call.locals[REPLY] as Result | undefined) ?? result;
  }

  async aroundToolCall(call: Call, next: () => Promise<Result>): Promise<Result> {
    const { handler } = call.entry as Entry;
    const options = taskOptionsOf(handler.declaration.method);
    if (options?.required) assertFollowsTasks(call);
    if (options?.required && call.inline)
      throw new Error(
        "A task's result cannot pass the middleware or hook that reads this route's data. Move that to an interceptor.",
      );
    if (!options || !followsTasks(call) || call.inline) return next();

    const [args, added] = handler.binder.split(call);
    const order = { args: structuredClone(args), added, caller: callerOf(call), options };
    const { latch, host, tools } = Conversation.of(call) as Conversation;
    const handOff = (): never => {
      const step = tools.stepScope.keyWithin(call);
      if (step !== undefined)
        throw new Error(
          `start() was called inside ${quote(step)}, which a replay skips. Call it before or after.`,
        );
      return latch.stop({ conclude: () => afterGuards(call, () => this.creator.create(call, order, host)) });
    };
    if (options.deferred) {
      call.locals[TASK_LOCAL] = { handOff } satisfies TaskLocal;
      return next();
    }
    await afterGuards(call, () => handler.admit(call));
    return handOff();
  }

  async onListen(
    call: Call,
    filter: JsonObject,
    subscription: Subscription,
  ): Promise<JsonObject | undefined> {
    const wanted = subjectsOf(call, filter, 'taskIds');
    if (!wanted) return undefined;
    assertFollowsTasks(call);
    const taskIds: string[] = [];
    for (const taskId of wanted) {
      const task = await this.access.find(call, taskId, 'watch');
      if (!task) continue;
      this.access.watch(call, task.record, subscription);
      taskIds.push(taskId);
    }
    return { taskIds };
  }

  onDrain(): Promise<void> {
    return this.worker.drain();
  }
}
