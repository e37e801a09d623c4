import { HttpException, HttpStatus } from '@nestjs/common';
import type { Call } from '../execution/call/call.js';
import type { Probe } from './probe.js';

const PASSED_HEADERS = ['WWW-Authenticate', 'Retry-After'];

function messageOf(body: Buffer, status: number): string | object {
  try {
    return JSON.parse(body.toString()) as object;
  } catch {
    return `The route answered with status ${status}.`;
  }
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
