import { HttpException } from '@nestjs/common';
import { clientFault } from '../../execution/failures.js';
import { McpError } from '../../protocol/mcp.error.js';

export interface StepFailure {
  name: string;
  message: string;
  stack?: string;
  code?: string | number;
  /** Set for an `HttpException`. */
  status?: number;
}

export function recordFailure(error: unknown): StepFailure {
  const {
    name = 'Error',
    message = String(error),
    stack,
    code,
  } = Object(error) as Partial<Error> & { code?: unknown };
  return {
    // The official SDK's errors have this name too, and their words are not meant for our caller.
    name: name === 'McpError' && !(error instanceof McpError) ? 'Error' : name,
    message: clientFault(error)?.message ?? message,
    stack,
    code: typeof code === 'string' || typeof code === 'number' ? code : undefined,
    status: error instanceof HttpException ? error.getStatus() : undefined,
  };
}

/** The first run gets this copy too, so that a handler takes the same branch on every run. */
export function replayFailure({ name, message, stack, code, status }: StepFailure): Error {
  if (name === 'McpError' && typeof code === 'number') return new McpError(code, message);
  const error = status === undefined ? new Error(message) : new HttpException(message, status);
  return Object.assign(error, { name, stack }, code === undefined ? {} : { code });
}
