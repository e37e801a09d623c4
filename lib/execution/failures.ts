import { randomUUID } from 'node:crypto';
import { format } from 'node:util';
import { HttpException, Logger } from '@nestjs/common';
import { isRecord } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { Result } from '../protocol/protocol.types.js';
import type { Call } from './call/call.js';
import type { Entry } from './entry.interface.js';

const logger = new Logger('McpModule');

/** The status and message of a 4xx exception: the only kind whose words are meant for the caller. */
export function clientFault(error: unknown): { status: number; message: string } | undefined {
  if (!(error instanceof HttpException)) return undefined;
  const status = error.getStatus();
  if (status < 400 || status >= 500) return undefined;
  const body = error.getResponse();
  const lines: unknown[] = [isRecord(body) ? (body.message ?? body) : body].flat();
  return {
    status,
    message: lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'),
  };
}

/** Logs the detail, and gives the caller nothing but a reference to it. */
export function conceal(error: unknown, call: Call | undefined, summary = 'Internal error.'): string {
  const reference = randomUUID();
  const place = call?.entry?.handler.label ?? 'An MCP request';
  // A microservice's client rejects with a plain object, which `String` would make "[object Object]".
  const cause =
    error instanceof Error
      ? error
      : new Error(format('%s', isRecord(error) ? (error.message ?? error) : error));
  logger.error(`${place} failed (reference ${reference}): ${JSON.stringify(cause.message)}`, cause.stack);
  return `${summary} Reference: ${reference}`;
}

/** MCP keeps -32099 to -32000 for itself, so an app's code from there is replaced. Its words are kept. */
function withAllowedCode(error: McpError): McpError {
  const { code, message, data, status } = error;
  const reserved = code >= -32099 && code <= -32000 && !Object.values<number>(ErrorCode).includes(code);
  return Number.isInteger(code) && !reserved
    ? error
    : new McpError(ErrorCode.internalError, message, data, status);
}

/** The error that the caller will get, without the log entry and its reference. */
export function foreseeError(error: unknown, describe = (): string => 'Internal error.'): McpError {
  if (error instanceof McpError) return withAllowedCode(error);
  const fault = clientFault(error);
  return fault ? McpError.invalidParams(fault.message) : new McpError(ErrorCode.internalError, describe());
}

export function toMcpError(error: unknown, call?: Call): McpError {
  return foreseeError(error, () => conceal(error, call));
}

/** For what is thrown in front of the handler, where the HTTP status is part of the answer. */
export function toRefusal(error: unknown, call?: Call): McpError {
  if (error instanceof McpError) return withAllowedCode(error);
  const fault = clientFault(error);
  if (fault) return McpError.refusal(fault.status, fault.message);
  const status = error instanceof HttpException ? Math.max(error.getStatus(), 400) : 500;
  return new McpError(ErrorCode.internalError, conceal(error, call), undefined, status);
}

/** The result for what a call's handler threw, or else an `McpError`. */
export function presentFailure(error: unknown, call: Call): Result {
  if (call.notes) call.notes.thrown = error;
  // A method that stops because its client has left has not failed.
  if (isRecord(error) && error.name === 'AbortError' && call.signal.aborted) {
    throw McpError.refusal(499, 'The request was cancelled.');
  }
  return (call.entry as Entry).presentError(error, call);
}

export function rethrowAsMcpError(error: unknown, call: Call): never {
  throw toMcpError(error, call);
}
