import { McpError } from '../../protocol/mcp.error.js';
import type { Result } from '../../protocol/protocol.types.js';
import { ToolError } from '../../tools/tool.error.js';
import type { OpenedFields } from './chain-record.js';

export const HEAD = 'head';
/** Stands for the state of a first round, which has none. */
export const START = 'start';

const MARK = 'claim:';

/** A mark is written with an attempt's lease and removed with its head, so one that is left over shows a crash. */
export const markOf = (state: string): string => MARK + state;

export const marksIn = (fields: OpenedFields): string[] =>
  [...fields.keys()].filter((field) => field.startsWith(MARK));

export type RecordedResponse =
  { result: Result } | { error: ReturnType<McpError['toJSON']> & { status: number } };

/** The latest round that a chain has finished. */
export interface Head {
  /** The state that the round was sent with, and the one that it gave out. */
  from: string;
  next?: { id: string; expiresAt: number };
  submission: string;
  binding: string;
  response: RecordedResponse;
  /** The round failed, and a later request may try it again. */
  resumable?: boolean;
  /** Its client had left, so the failure is no answer to a request that was waiting for it. */
  cancelled?: boolean;
  /** The method has never been entered, so its idempotency key is still free. */
  untouched: boolean;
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
  | { replay: RecordedResponse }
  | { refuse: Error }
  /** `interrupted` says that an earlier attempt began and never finished. */
  | { run: true; interrupted: boolean };

const refuseState = (problem: string): Admission => ({
  refuse: McpError.invalidParams(`This requestState ${problem}. Nothing was run.`),
});

const keyIsTaken = (): Admission => ({
  refuse: new ToolError(
    'This idempotency key was already used with other arguments or credentials. Nothing was run now. If this is a retry, check whether the first call took effect. Use a new key only for a new request.',
  ),
});

/** Decides from a chain's record whether a request runs, gets the recorded response, or is refused. */
export function admit(fields: OpenedFields, { state, submission, binding, waited }: Arrival): Admission {
  const head = fields.get(HEAD) as Head | undefined;
  // Only a duplicate that came for the recorded response can have marked a state that is settled.
  const settled = head && head.from !== START && !head.resumable ? markOf(head.from) : undefined;
  const interrupted = marksIn(fields).some((mark) => mark !== settled);
  const asking = head?.next !== undefined && head.next.expiresAt > Date.now();
  const unused = !head || (head.untouched && !asking);
  const retry = head?.resumable && (!waited || head.cancelled || interrupted);

  if (state !== START) {
    const accepted = head?.from === state ? head.submission : fields.get(markOf(state));
    if (accepted !== undefined && accepted !== submission)
      return refuseState('was already used with other answers');
    if (head?.from === state && !retry) return { replay: head.response };
    if (head && head.from !== state && head.next?.id !== state)
      return refuseState('is out of date: the call has moved on');
  }
  const bound = unused
    ? (fields.get(markOf(START)) ?? (interrupted ? head?.binding : undefined))
    : head.binding;
  if (bound !== undefined && bound !== binding) return keyIsTaken();
  if (state === START && !unused && (head.next ? asking : !retry)) return { replay: head.response };
  return { run: true, interrupted };
}
