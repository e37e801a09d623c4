export interface McpLimits {
  /** Size of one message. */
  bodyBytes: number;
  /** Nesting of one message. */
  depth: number;
  /** Object keys and array items in one message, at all depths together. */
  keys: number;
  /** Validation errors reported for one call. */
  errors: number;
  /** Size of what one handler returns, serialised. */
  resultBytes: number;
  /** What may be buffered for a client that reads a stream slowly. */
  streamBufferBytes: number;
  /** Size of `requestState`. Memos may take half of it. */
  stateBytes: number;
  /** Rounds of questions in one call. */
  rounds: number;
  /** How long the user has for one round. */
  roundMs: number;
  /** How long a call may take with all its rounds. */
  chainMs: number;
  /** How long an idempotency key is remembered. */
  idempotencyMs: number;
  /** How long an attempt may be silent before another takes over. A duplicate waits three times as long. */
  leaseMs: number;
  /** How long one operation of a store may take. */
  storeTimeoutMs: number;
  /** How long the middleware in front of a route may take with a tool call. */
  middlewareMs: number;
  /** Open subscription streams on one instance. */
  streams: number;
  /** Memory for the messages of all open streams and waiting calls on one instance. */
  heldBytes: number;
  /** Resources, or tasks, that one stream may watch. */
  subscriptions: number;
  /** How long an HTTP stream stays open before its client has to pass the guards again. */
  streamMs: number;
  /** Calls of 2025-era clients that one instance holds open while they wait for an answer. */
  waitingCalls: number;
  /** Time between keep-alives on a stream. */
  keepAliveMs: number;
  /** How long a shutdown waits for calls and tasks to finish. */
  shutdownMs: number;
}

const MIB = 1024 * 1024;
const MINUTE = 60_000;

export const DEFAULT_LIMITS: Readonly<McpLimits> = {
  bodyBytes: 4 * MIB,
  depth: 64,
  keys: 100_000,
  errors: 20,
  resultBytes: 4 * MIB,
  streamBufferBytes: MIB,
  stateBytes: MIB / 4,
  rounds: 25,
  roundMs: 15 * MINUTE,
  chainMs: 60 * MINUTE,
  idempotencyMs: 24 * 60 * MINUTE,
  leaseMs: 10_000,
  storeTimeoutMs: 3000,
  middlewareMs: 30_000,
  streams: 12_000,
  heldBytes: 64 * MIB,
  subscriptions: 100,
  streamMs: 60 * MINUTE,
  waitingCalls: 2000,
  keepAliveMs: 15_000,
  shutdownMs: 8000,
};
