import { Injectable } from '@nestjs/common';
import {
  type Call,
  type Caller,
  type ConversationHost,
  McpServers,
  originOf,
  type Result,
} from '../extension/index.js';
import { type JsonObject, McpError, ToolError } from '../index.js';
import { takeSnapshot } from './record/request-snapshot.js';
import { TaskBackend } from './task.backend.js';
import type { TaskOptions } from './task.decorator.js';
import { newTaskId, taskKey } from './record/task.record.js';
import { isFinished, LEASE_MS, type TaskState, toWire } from './record/task.state.js';

/** A call as the guards left it, before pipes, interceptors or a deferred handler could change it. */
export interface TaskOrder {
  args: JsonObject;
  /** The fields that the app added to the body, which need not be JSON. */
  added?: JsonObject;
  caller: Caller;
  options: TaskOptions;
}

const TRACE_KEYS = ['traceparent', 'tracestate'];

/** Turns a call into a stored, queued task. */
@Injectable()
export class TaskCreator {
  constructor(
    private readonly backend: TaskBackend,
    private readonly servers: McpServers,
  ) {}

  async create(call: Call, order: TaskOrder, chain: ConversationHost): Promise<Result> {
    const server = this.servers.get(call.server.info.name);
    const { maxLiveTasks = 1000, context } = this.backend.options;
    const state = this.initialState(chain.id, call, order);
    const record = this.backend.record(server, taskKey(server, state.taskId));
    const trace = Object.entries(call.params._meta ?? {}).filter(([key]) => TRACE_KEYS.includes(key));
    const input = {
      chain: chain.id,
      params: {
        name: state.tool,
        arguments: order.args,
        _meta: call.traceContext ?? Object.fromEntries(trace),
      },
      sent: state.passage && call.args,
      meta: { ...call.meta, logLevel: undefined },
      snapshot: await takeSnapshot(call, order.added, context),
    };

    // A command that has timed out may still reach Redis, and would keep a place for a task that nobody knows of.
    const giveUp = (error: unknown): never => {
      void record.free(state);
      throw error;
    };
    if (!(await record.reserve(state, maxLiveTasks).catch(giveUp))) {
      throw McpError.refusal(
        429,
        `You have ${maxLiveTasks} unfinished tasks, which is the limit. Wait for one, or cancel one.`,
      );
    }
    const created = await record.create(state, input, chain.transcript.toJSON()).catch(giveUp);
    if (!created && call.notes) call.notes.replayed = true;
    const current = created ? state : ((await record.read()) ?? state);
    // A task can outlive its idempotency key, which callers whom no guard names have in common.
    if (current.caller.owner !== state.caller.owner) {
      await record.free(state);
      throw new ToolError('This idempotency key belongs to a task that was started with other credentials.');
    }
    // A repeated round has just reserved a place, which a finished task would never give back.
    await (isFinished(current) ? record.free(current) : record.enqueue(current));
    return {
      ...toWire(current),
      resultType: 'task',
      inputRequests: undefined,
      result: undefined,
      error: undefined,
    };
  }

  private initialState(
    chainId: string,
    call: Call,
    { caller, options: { resumable = false, ttlMs = 3_600_000, pollIntervalMs = 1000 } }: TaskOrder,
  ): TaskState {
    const now = Date.now();
    return {
      taskId: newTaskId(chainId),
      tool: call.params.name as string,
      caller,
      passage: call.passage?.(),
      origin: { ...originOf(call), chainId },
      resumable,
      status: 'working',
      createdAt: now,
      updatedAt: now,
      ttlMs,
      pollIntervalMs,
      attempts: 0,
      turn: 0,
      leaseUntil: now + LEASE_MS,
      pending: [],
      usedKeys: [],
      answers: [],
    };
  }
}
