import {
  type Answer,
  type Caller,
  ErrorCode,
  type Passage,
  type PendingQuestion,
  type RequestMeta,
  type Result,
} from '../../extension/index.js';
import type { AuditOrigin, JsonObject } from '../../index.js';
import type { RequestSnapshot } from './request-snapshot.js';

/** A worker that has not been heard of for this long is suspected. */
export const LEASE_MS = 6000;
export const HEARTBEAT_MS = 2000;
export const MAX_ATTEMPTS = 3;

/** What never changes, and only a worker needs. */
export interface TaskInput {
  /** The chain that the task came from, so that idempotency keys carry over. */
  chain: string;
  params: JsonObject;
  /** For a route: the arguments before its middleware and guards changed them. */
  sent?: JsonObject;
  meta: RequestMeta;
  snapshot: RequestSnapshot;
}

export interface TaskState {
  taskId: string;
  tool: string;
  caller: Caller;
  /** For a tool that is a route. */
  passage?: Passage;
  /** For the audit event of its end, which any instance may have to write. */
  origin: AuditOrigin;
  resumable: boolean;
  status: 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';
  statusMessage?: string;
  createdAt: number;
  updatedAt: number;
  ttlMs: number;
  pollIntervalMs: number;
  attempts: number;
  /** Counts the times that the task has needed a new job. */
  turn: number;
  /** The one run that may write. */
  holder?: string;
  leaseUntil: number;
  /** The lease has run out once, and this is its holder's last chance. */
  suspected?: boolean;
  /** By their keys on the wire. */
  pending: [string, PendingQuestion & { key: string }][];
  usedKeys: string[];
  answers: [string, Answer][];
  result?: Result;
  error?: JsonObject;
  /** Why it was failed from outside its handler. */
  cause?: 'expired' | 'worker_lost' | 'shutdown';
}

export type Patch = Partial<TaskState>;

export const isFinished = ({ status }: TaskState): boolean =>
  status !== 'working' && status !== 'input_required';

export function failure(message: string, cause?: TaskState['cause']): Patch {
  return {
    cause,
    status: 'failed',
    statusMessage: message,
    error: { code: ErrorCode.internalError, message },
    holder: undefined,
  };
}

export const EXPIRED = failure('The task expired before it finished, and was stopped.', 'expired');

/** What `tasks/get` and `notifications/tasks` show. */
export function toWire(state: TaskState): Result {
  const { taskId, status, statusMessage, ttlMs, pollIntervalMs, result, error, pending } = state;
  return {
    taskId,
    status,
    statusMessage,
    createdAt: new Date(state.createdAt).toISOString(),
    lastUpdatedAt: new Date(state.updatedAt).toISOString(),
    ttlMs,
    pollIntervalMs,
    inputRequests:
      status === 'input_required'
        ? Object.fromEntries(pending.map(([key, { request }]) => [key, request]))
        : undefined,
    result,
    error,
  };
}
