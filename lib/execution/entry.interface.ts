import type { JsonObject, Result } from '../protocol/protocol.types.js';
import type { Call } from './call/call.js';
import type { Caller } from './call/caller.js';
import type { Handler, Outcome } from './handler.js';

/** What it would mean for an entry's handler to run twice. */
export interface RoundPolicy {
  /** Nothing, unless it uses `once` or `onCommit`. */
  harmless: boolean;
  /** Its effects are in no journal, so a run that was cut short must not be repeated. */
  opaque: boolean;
  /** The argument that identifies a request. */
  idempotencyKey?: string;
}

export const HARMLESS: RoundPolicy = { harmless: true, opaque: false };

/** What a call met at its entrance. It is JSON, and holds none of the request's values. */
export interface Passage {
  /** Middleware may change the result. */
  filtered?: boolean;
  /** The names of what guards, interceptors and the method have left on the request. */
  marks: string[];
  /** The names of the call's idempotency headers. */
  keyHeaders: string[];
}

/** A later request about a call that has passed, such as a poll of its task. */
export interface Visit {
  entry: Entry;
  caller: Caller;
  passage: Passage;
  /** The call's arguments as they were sent, and its request as the guards left it. */
  load(): Promise<{ args: JsonObject; request: object }>;
  /** Set if the request changes nothing and is shown no result. `news` identifies what it would show. */
  poll?: { news: string; isProgress: boolean };
  result?: Result;
}

export interface Admission {
  /** As this caller may see it. */
  result?: Result;
}

/** What a call has to pass before the guards. */
export interface Entrance {
  enter(call: Call, proceed: () => Promise<Result>): Promise<Result>;
  /** Shapes the request of a background run like the one that has passed. */
  restore(call: Call): void;
  /** Undefined for a stranger. Throws an `McpError` to refuse. */
  revisit(call: Call, visit: Visit): Promise<Admission | undefined>;
}

/** A decorated method as the protocol sees it. */
export interface Entry {
  /** Its name, URI or URI template. */
  readonly key: string;
  /** What lists show of it. */
  readonly definition: JsonObject;
  readonly handler: Handler;
  /** Absent where the protocol allows no questions. */
  readonly policy?: RoundPolicy;
  readonly entrance?: Entrance;
  /** For a completer, the prompt or resource template that it completes. */
  readonly subject?: Entry;
  /** Turns what the method returned into a result. */
  present(outcome: Outcome, call: Call): Result | Promise<Result>;
  /** Turns what the method threw into a result, or throws an `McpError`. */
  presentError(error: unknown, call: Call): Result;
}

/** An entry, and the arguments that a request has for it. */
export interface Invocation {
  entry: Entry;
  args: JsonObject;
  /** The answer, where the entry's guards are all that has to run. */
  result?: Result;
}
