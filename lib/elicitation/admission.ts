import { McpError } from '../protocol/mcp.error.js';
import type { Result } from '../protocol/protocol.types.js';
import { ToolError } from '../tools/tool.error.js';
import type { OpenedFields } from './chain-record.js';

export const HEAD = 'head';
/** Stands for the state of a first round, which has none. */
export const START = 'start';

export const markOf = (state: string): string => `claim:${state}`;

export type Response = { result: Result } | { error: ReturnType<McpError['toJSON']> & { status: number } };

/** The latest round that a chain has finished. */
export interface Head {
  /** The state that the round was sent with, and the one that it gave out. */
  from: string;
  next?: { id: string; expiresAt: number };
  binding: string;
  response: Response;
  /** The handler failed in a way that its journal lets it recover from. */
  resumable?: boolean;
  /** The method has never been entered, so its idempotency key is still free. */
  untouched?: boolean;
}

export interface Arrival {
  /** The id of the state that the request carries, or `START`. */
  state: string;
  /** A hash of the answers, or for `START` of the arguments. */
  submission: string;
  binding: string;
  /** Whether the request has waited for another attempt, of which it is then a duplicate. */
  waited: boolean;
}

export type Admission =
  | { replay: Response }
  | { refuse: Error }
  /** `interrupted` names the state of an attempt that began and never finished. */
  | { run: true; interrupted?: string };

function admitStart(fields: OpenedFields, head: Head | undefined, { binding, waited }: Arrival): Admission {
  const marked = [START, head?.next?.id].find((state) => state && fields.has(markOf(state)));
  const free = head?.untouched && !head.next && !marked;
  const bound = fields.get(markOf(START)) ?? (free ? undefined : head?.binding);
  if (bound !== undefined && bound !== binding) {
    return {
      refuse: new ToolError(
        'This idempotency key was already used with other arguments. Use a new key for a new request.',
      ),
    };
  }
  const settled = head && !free && (head.next ? head.next.expiresAt > Date.now() : !head.resumable || waited);
  return settled ? { replay: head.response } : { run: true, interrupted: marked };
}

/** Decides from a chain's record whether a request runs, gets the recorded response, or is refused. */
export function admit(fields: OpenedFields, arrival: Arrival): Admission {
  const { state, submission, waited } = arrival;
  const head = fields.get(HEAD) as Head | undefined;
  if (state === START) return admitStart(fields, head, arrival);

  const accepted = fields.get(markOf(state));
  if (accepted !== undefined && accepted !== submission) {
    return {
      refuse: McpError.invalidParams(
        'This requestState was already used with other answers. Nothing was run.',
      ),
    };
  }
  if (head?.from === state) return head.resumable && !waited ? { run: true } : { replay: head.response };
  if (head && head.next?.id !== state) {
    return {
      refuse: McpError.invalidParams(
        'This requestState is out of date: the call has moved on. Nothing was run.',
      ),
    };
  }
  return { run: true, interrupted: accepted === undefined ? undefined : state };
}
