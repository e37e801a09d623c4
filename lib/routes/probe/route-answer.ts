import { HttpException, HttpStatus } from '@nestjs/common';
import type { Call } from '../../execution/call/call.js';
import { toRefusal } from '../../execution/failures.js';
import { McpError } from '../../protocol/mcp.error.js';
import type { Probe } from './probe.js';

export const REFUSALS = [401, 403, 429];
const PASSED_HEADERS = ['WWW-Authenticate', 'Retry-After'];

function messageOf(body: Buffer, status: number): string | object {
  try {
    return JSON.parse(body.toString()) as object;
  } catch {
    return `The route answered with status ${status}.`;
  }
}

/** For a probe that has neither reached its route nor been answered. */
export function silenceOf({ target: { verb, path } }: Probe, call: Call): McpError {
  if (call.signal.aborted) return McpError.refusal(499, 'The request was cancelled.');
  return toRefusal(new Error(`Middleware of ${verb} ${path} neither answered nor called next().`), call);
}

/** What middleware has answered in place of the route. The headers that say how to try again go to the caller. */
export function refusalOf({ response }: Probe, body: Buffer, { exchange }: Call): HttpException {
  const status = response.statusCode;
  for (const name of PASSED_HEADERS) {
    const value = response.getHeader(name);
    if (value !== undefined) exchange.setHeader?.(name, String(value));
  }
  // Such as a redirect to a login page.
  if (status < 400)
    return new HttpException(
      `Middleware answered in place of the route, with status ${status}.`,
      HttpStatus.FORBIDDEN,
    );
  return new HttpException(messageOf(body, status), status);
}
