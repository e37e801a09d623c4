import type { IncomingHttpHeaders } from 'node:http';

export interface Failure {
  message: string;
  code?: number;
  data?: unknown;
}

/** A request that got no result: a guard's refusal, a JSON-RPC error, or a task that failed or was cancelled. */
export class McpTestError extends Error {
  override readonly name = 'McpTestError';
  /** The JSON-RPC code. There is none where middleware answered, or a task was cancelled. */
  readonly code?: number;
  readonly data?: unknown;

  constructor(
    subject: string,
    { message, code, data }: Failure,
    /** The HTTP status. */
    readonly status = 200,
    readonly headers: IncomingHttpHeaders = {},
  ) {
    super(`${subject} failed (HTTP ${status}${code === undefined ? '' : `, code ${code}`}): ${message}`);
    this.code = code;
    this.data = data;
  }
}
