import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import type { HttpRequest } from './http-driver.interface.js';
import { isLoopbackHost } from './loopback-host.js';

const isLoopbackOrigin = (origin: string): boolean =>
  isLoopbackHost(/^https?:\/\/(.*)$/.exec(origin)?.[1] ?? '');

/** In lower case and Punycode, with no default port. What is not a URL is reported at boot. */
function asBrowsersSend(origin: string): string {
  if (!URL.canParse(origin)) return origin;
  const { protocol, host } = new URL(origin);
  return `${protocol}//${host}`.toLowerCase();
}

/** Keeps web pages out. An `Origin` equal to `Host` proves nothing: DNS rebinding controls both. */
@Injectable()
export class OriginGuard implements CanActivate {
  private readonly origins: Set<string>;
  private readonly hosts?: Set<string>;

  constructor({ options: { allowedOrigins = [], allowedHosts } }: McpConfig) {
    this.origins = new Set(allowedOrigins.map(asBrowsersSend));
    this.hosts = allowedHosts && new Set(allowedHosts.map((host) => host.toLowerCase()));
  }

  canActivate(context: ExecutionContext): true {
    const { headers } = context.getArgByIndex<HttpRequest>(0);
    const origin = headers.origin as string | undefined;
    if (origin !== undefined && !this.lists(origin) && !isLoopbackOrigin(origin)) {
      throw McpError.refusal(403, `The origin ${quote(origin)} is not in allowedOrigins.`);
    }
    if (!this.hosts) return true;
    const host = String(headers.host ?? headers[':authority']).toLowerCase();
    if (this.hosts.has(host) || this.hosts.has(host.replace(/:\d+$/, '')) || isLoopbackHost(host))
      return true;
    throw McpError.refusal(403, `The host ${quote(host)} is not in allowedHosts.`);
  }

  lists(origin: string): boolean {
    return this.origins.has(origin.toLowerCase());
  }
}
