/** What goes into a record besides the facts of the call. Both are off by default. */
export interface McpCapture {
  arguments?: boolean;
  /** Results, and the messages of errors, which may quote arguments. */
  results?: boolean;
}

export type McpAuditOutcome =
  | 'ok'
  | 'input_required'
  | 'task_created'
  | 'declined'
  | 'denied'
  | 'not_found'
  | 'invalid'
  | 'cancelled'
  | 'failed';

export type McpAuditAnswer = 'accepted' | 'declined' | 'answered';

/** Who made a call, and the ids that tie it to others. A task keeps this from the request that created it. */
export interface AuditOrigin {
  principal?: string;
  /** The tenant that a guard, middleware or the user's claims name. */
  tenant?: string;
  /** The OAuth client in the user's claims. */
  clientId?: string;
  /** What the client says it is. Nothing has checked this. */
  client?: { name: string; version: string };
  ip?: string;
  /** The same in every round of a call, and in its task. */
  chainId?: string;
  traceId?: string;
}

/** Plain JSON. A field that does not apply is absent. */
export interface McpAuditEvent extends AuditOrigin {
  id: string;
  /** `task` is a task that has asked a question or ended. */
  type: 'request' | 'task';
  /** When the outcome was known, in ISO 8601. */
  time: string;
  /** For a task, since its creation. */
  durationMs: number;
  server: string;
  method: string;
  /** The tool, the prompt, or the resource's URI template. */
  name?: string;
  outcome: McpAuditOutcome;
  /** Whether this request entered the app's method. */
  ran?: boolean;
  /** The response was recorded for an earlier copy of this request. */
  replayed?: boolean;
  requestId?: string | number;
  transport?: string;
  protocolVersion?: string;
  taskId?: string;
  /** The keys of the questions that were put to the user. */
  asked?: string[];
  answers?: Record<string, McpAuditAnswer>;
  /** `cause` is why a task was failed from outside. */
  error?: { code?: number; status?: number; cause?: string; message?: string };
  arguments?: unknown;
  result?: unknown;
}

/** Provide this token in any module to get an event for every call. */
export abstract class McpAuditor {
  declare readonly capture?: McpCapture;

  /** The call does not wait for it. If it fails or is slow, the event is logged. */
  abstract record(event: McpAuditEvent): unknown;
}
