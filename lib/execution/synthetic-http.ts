import type { HostRequest } from '../config/mcp-options.interface.js';
import type { Exchange } from './exchange.interface.js';

const RESPONSE_METHODS =
  'header headers setHeader set append removeHeader cookie setCookie clearCookie type status code json send sendStatus redirect end on once'.split(
    ' ',
  );

/** Stands in for an HTTP request and response where there are none, with what guards and providers commonly use. */
export function syntheticHttp(properties: Partial<HostRequest>): Pick<Exchange, 'request' | 'response'> {
  const headers = Object.fromEntries(
    Object.entries(properties.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const header = (name: string): unknown => headers[name.toLowerCase()];
  const ip = '127.0.0.1';
  const place = {
    method: 'POST',
    url: '/',
    originalUrl: '/',
    path: '/',
    hostname: 'localhost',
    ip,
    ips: [],
    socket: { remoteAddress: ip },
  };
  const request = {
    ...place,
    params: {},
    query: {},
    cookies: {},
    ...properties,
    headers,
    header,
    get: header,
  };

  const response: Record<string, unknown> = {
    statusCode: 200,
    headersSent: false,
    locals: {},
    getHeader: () => undefined,
  };
  for (const method of RESPONSE_METHODS) response[method] = () => response;
  return { request, response };
}
