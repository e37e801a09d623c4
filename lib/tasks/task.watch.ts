import type { Subscription } from '../extension/index.js';
import { McpError } from '../index.js';
import { isFinished, LEASE_MS, type TaskState, toWire } from './record/task.state.js';

const MIN_PAUSE_MS = 50;
const RETRY_MS = 500;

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
  /** The state as the listener may see it. */
  admit(state: TaskState): Promise<TaskState | undefined>;
}

/** Sends the present state, which may be the last, and then each change, to a client that need never poll. */
export function watchTask(topic: string, subscription: Subscription, task: WatchedTask): void {
  let reading = Promise.resolve();
  let shown: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  const lookAgainIn = (ms: number): void => {
    clearTimeout(timer);
    if (subscription.isOpen) timer = setTimeout(look, ms).unref();
  };
  const show = async (): Promise<void> => {
    clearTimeout(timer);
    const state = await task.inspect();
    if (!state) return;
    if (!isFinished(state)) lookAgainIn(nextLookIn(state));
    const text = JSON.stringify(toWire(state));
    if (text === shown) return;
    const visible = await task.admit(state);
    if (visible) subscription.notify('notifications/tasks', toWire(visible));
    shown = text;
  };
  // The news that an outage has held up may be the last.
  const retry = (error: unknown): void => {
    if (error instanceof McpError && error.status === 503) lookAgainIn(RETRY_MS);
  };
  const look = (): void => void (reading = reading.then(show).catch(retry));
  subscription.on(topic, look);
  subscription.onClose(() => clearTimeout(timer));
  look();
}
