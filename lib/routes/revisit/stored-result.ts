import type { Call } from '../../execution/call/call.js';
import { isRecord } from '../../protocol/json.js';
import type { Result } from '../../protocol/protocol.types.js';
import { isPlain } from '../../schema/values.js';
import { type Arrival, CALLER_FACTS, type Probe } from '../probe/probe.js';
import { type RouteResponse, withheld } from '../response/route-response.js';
import { holdersOf, watchMarks } from './request-marks.js';

/** A result, with what was kept of the request that it is for. */
interface StoredResult {
  result: Result;
  request: object;
  marks: string[];
}

/** Puts back the user and tenant that the guards left. The stored copies lack methods, and fields named like a credential. */
function restoreCaller(request: object, stored: object): void {
  for (const fact of CALLER_FACTS) {
    const kept: unknown = Reflect.get(stored, fact);
    const live: unknown = Reflect.get(request, fact);
    if (isRecord(kept) && isRecord(live)) {
      for (const [key, value] of Object.entries(live)) if (kept[key] === undefined) kept[key] = value;
      if (isPlain(kept)) Object.setPrototypeOf(kept, Object.getPrototypeOf(live) as object | null);
    }
    if (kept !== undefined) Reflect.set(request, fact, kept);
  }
}

/** Guards and interceptors are not run again, so middleware must not depend on more of their work than was stored. */
export async function sendStored(
  { result, request: kept, marks }: StoredResult,
  response: RouteResponse,
  probe: Probe,
  { request, reply, resume }: Arrival,
  call: Call,
): Promise<Result> {
  if (!reply) return result;
  restoreCaller(request, kept);
  let missed: string | undefined;
  const stopWatching = watchMarks(holdersOf(request, probe.response), marks, (mark) => {
    if (!probe.response.writableEnded) missed = mark;
  });
  const sent = await resume(() => response.send(result, probe, reply, call)).finally(stopWatching);
  if (!missed) return sent;
  const problem = `Middleware reads ${missed} to send the response, and a task does not keep it. Set it in middleware.`;
  return withheld(result, problem, call);
}
