import type { HostRequest } from '../config/mcp-options.interface.js';

/** A key, or the name that a gateway passes on. `Mcp-Param-*` headers mirror arguments. */
const CREDENTIAL_HEADER =
  /^(?!mcp-|sec-|authorization$|x-api-key$)(.*-)?(authorization|api-?key|(auth|access|api|session)-?token|user-?(id|name|email)?|email)$/;
/** Not the cookies of load balancers and of CSRF protection, which change from one request to the next. */
const SESSION_COOKIE = /^(?![^=]*[cx]srf)[^=]*(token|sess|sid|auth|jwt)[^=]*=/i;

export const cookiesOf = (header: HostRequest['headers'][string]): string[] =>
  String(header ?? '')
    .split(';')
    .map((cookie) => cookie.trim())
    .filter(Boolean);

/** What tells callers apart where no guard names them. */
export function credentialsOf({ headers }: HostRequest): unknown[] {
  const others = Object.entries(headers)
    .filter(([name]) => CREDENTIAL_HEADER.test(name))
    .map(([name, value]) => `${name}: ${String(value)}`);
  const cookies = cookiesOf(headers.cookie).filter((cookie) => SESSION_COOKIE.test(cookie));
  return [headers.authorization, headers['x-api-key'], ...others.sort(), ...cookies.sort()];
}

const isRenewable = ([name, value]: [string, unknown]): boolean =>
  /^cookie$|token$/.test(name) || (name.endsWith('authorization') && !/^basic /i.test(String(value)));

/** Without tokens and cookies, which one caller may renew between a request and its retry. */
export function lastingCredentialsOf({ headers }: HostRequest): unknown[] {
  const lasting = Object.entries(headers).filter((header) => !isRenewable(header));
  return credentialsOf({ headers: Object.fromEntries(lasting) });
}
