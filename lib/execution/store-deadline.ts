import { unavailable } from '../protocol/unavailable.js';
import type { Call } from './call/call.js';
import { conceal } from './failures.js';

export async function inTime<T>(operation: Promise<T>, timeoutMs: number, subject: string): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(
      () => reject(new Error(`${subject} did not answer within ${timeoutMs} ms.`)),
      timeoutMs,
    );
  });
  try {
    return await Promise.race([operation, timeout]);
  } finally {
    clearTimeout(timer);
  }
}

/** A store that is down or slow fails the request, in bounded time. */
export function withinDeadline<T>(operation: Promise<T>, timeoutMs: number, call?: Call): Promise<T> {
  return inTime(operation, timeoutMs, 'The store').catch((error: unknown) => {
    throw unavailable(
      conceal(error, call, 'The state store is unavailable. Send the same request again later.'),
    );
  });
}
