import type { HttpExchange } from './http.exchange.js';

/** For an origin that has passed `OriginGuard`. Cookies are allowed only where the app listed it by name. */
export function allowOrigin(exchange: HttpExchange, origin: string, listed: boolean): void {
  exchange.setHeader('Access-Control-Allow-Origin', origin);
  exchange.setHeader('Access-Control-Expose-Headers', 'Mcp-Session-Id, WWW-Authenticate, Retry-After');
  exchange.setHeader('Vary', 'Origin, Access-Control-Request-Headers');
  if (listed) exchange.setHeader('Access-Control-Allow-Credentials', 'true');
  if (exchange.request.method !== 'OPTIONS') return;
  // Each tool may add its own Mcp-Param-* headers, so the list cannot be fixed.
  exchange.setHeader(
    'Access-Control-Allow-Headers',
    String(exchange.request.headers['access-control-request-headers'] ?? '*'),
  );
  exchange.setHeader('Access-Control-Allow-Methods', 'POST, GET, DELETE');
  exchange.setHeader('Access-Control-Max-Age', '600');
}
