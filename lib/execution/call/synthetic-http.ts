import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { Exchange } from './exchange.interface.js';

const CHAINED_METHODS =
  'header headers setHeader set append removeHeader cookie setCookie clearCookie type status code json send sendStatus redirect end on once';
const LOOPBACK = '127.0.0.1';

/** A response that leads nowhere, with what guards and providers commonly use. */
export class SyntheticResponse {
  statusCode = 200;
  headersSent = false;
  locals = {};

  static {
    function chain(this: unknown): unknown {
      return this;
    }
    for (const method of CHAINED_METHODS.split(' ')) Reflect.set(this.prototype, method, chain);
  }

  getHeader(): undefined {}
}

/** Stands in for an HTTP request and response where there are none. */
export function syntheticHttp(properties: Partial<HostRequest>): Pick<Exchange, 'request' | 'response'> {
  const headers: HostRequest['headers'] = {};
  for (const name in properties.headers) headers[name.toLowerCase()] = properties.headers[name];
  const header = (name: string): unknown => headers[name.toLowerCase()];
  const request = {
    method: 'POST',
    url: '/',
    originalUrl: '/',
    path: '/',
    hostname: 'localhost',
    ip: LOOPBACK,
    ips: [],
    socket: { remoteAddress: LOOPBACK },
    params: {},
    query: {},
    cookies: {},
    header,
    get: header,
    ...properties,
    headers,
  };
  return { request, response: new SyntheticResponse() };
}
