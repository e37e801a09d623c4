import { McpError } from './mcp.error.js';
import { ErrorCode } from './protocol.constants.js';

/** A 503: the same request may succeed later, or on another instance. */
export function unavailable(message: string): McpError {
  return new McpError(ErrorCode.internalError, message, undefined, 503);
}

export const isUnavailable = (error: unknown): boolean => error instanceof McpError && error.status === 503;
