import { conceal, type Subscription } from '../extension/index.js';
import { McpError } from '../index.js';
import { isFinished, LEASE_MS, type TaskState, toWire } from './record/task.state.js';

const MIN_PAUSE_MS = 50;
const FIRST_RETRY_MS = 500;
const MAX_RETRY_MS = 8000;
/** A rate limit and an outage. The news that they hold up may be the last. */
const PASSING = [429, 503];

/** When the task could have ended with no worker left to announce it. */
function nextLookIn({ status, createdAt, ttlMs, leaseUntil }: TaskState): number {
  const now = Date.now();
  const untilSilent = leaseUntil > now ? leaseUntil - now : LEASE_MS;
  const pause = Math.min(createdAt + ttlMs - now, status === 'working' ? untilSilent : Infinity);
  return Math.max(pause, MIN_PAUSE_MS);
}

interface WatchedTask {
  /** Does what a poll would: finds that the task has expired, or lost its worker or its job. */
  inspect(): Promise<TaskState | undefined>;
  /** The state as the listener may see it, if they still may. */
  admit(state: TaskState): Promise<TaskState | undefined>;
}

/**
 * Sends the present state, which may be the last, and then each change, to a client that need never poll.
 * If it can send no more, it closes the stream, so that the client does not wait in vain.
 */
export function watchTask(topic: string, subscription: Subscription, task: WatchedTask): void {
  let reading = Promise.resolve();
  let queued = false;
  let shown: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  let retryMs = FIRST_RETRY_MS;

  function lookAgainIn(ms: number): void {
    clearTimeout(timer);
    if (subscription.isOpen) timer = setTimeout(look, ms).unref();
  }

  async function show(): Promise<void> {
    queued = false;
    clearTimeout(timer);
    const state = subscription.isOpen && (await task.inspect());
    if (!state) return;
    if (!isFinished(state)) lookAgainIn(nextLookIn(state));
    const text = JSON.stringify(toWire(state));
    if (text === shown) return;
    const visible = await task.admit(state);
    if (!visible) return subscription.close();
    subscription.notify('notifications/tasks', toWire(visible));
    shown = text;
    retryMs = FIRST_RETRY_MS;
  }

  function recover(error: unknown): void {
    if (!(error instanceof McpError)) conceal(error, undefined);
    if (!(error instanceof McpError && PASSING.includes(error.status))) return subscription.close();
    lookAgainIn(retryMs);
    retryMs = Math.min(2 * retryMs, MAX_RETRY_MS);
  }

  /** One at a time, and one that is waiting will see every change until it starts. */
  function look(): void {
    if (!queued) reading = reading.then(show).catch(recover);
    queued = true;
  }

  subscription.on(topic, look);
  subscription.onClose(() => clearTimeout(timer));
  look();
}
