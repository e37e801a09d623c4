import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { Call } from '../execution/call/call.js';
import { headerVersion, OLDEST_VERSION } from '../legacy/versions.js';
import { McpError } from '../protocol/mcp.error.js';
import { parseMessage } from '../protocol/message.parser.js';
import type { RpcRequest } from '../protocol/protocol.types.js';
import { MethodTable } from '../server/dispatch/method-table.js';
import type { Reply } from '../server/dispatch/responder.js';
import { Extensions } from '../server/extensions/extensions.js';
import type { HttpExchange } from './http.exchange.js';

/** Middleware may refuse with a redirect to a login page. A 405 is the usual answer to a client that looks for a stream. */
const isRefusal = (status: number): boolean => status >= 300 && status < 500 && status !== 405;

function errorOf({ status, body }: Reply): McpError {
  if (body === undefined) return McpError.refusal(status, "The app's middleware refused the request.");
  const { code, message } = (JSON.parse(body) as { error: McpError }).error;
  return new McpError(code, message, undefined, status);
}

/** Shows observers, such as the audit, the HTTP requests that were refused before they could be dispatched. */
@Injectable()
export class RefusalReporter {
  constructor(
    private readonly config: McpConfig,
    private readonly extensions: Extensions,
    private readonly methods: MethodTable,
  ) {}

  get active(): boolean {
    return this.extensions.observed !== undefined;
  }

  report(exchange: HttpExchange, reply: Reply): void {
    if (!isRefusal(reply.status) || this.extensions.observed?.has(exchange.request) !== false) return;
    const meta = { protocolVersion: headerVersion(exchange) ?? OLDEST_VERSION, clientCapabilities: {} };
    this.extensions.showRefusal(
      new Call(this.config, this.askedFor(exchange), meta, exchange),
      errorOf(reply),
    );
  }

  /** What the body says, or failing that the headers. */
  private askedFor({ request }: HttpExchange): Omit<RpcRequest, 'kind'> {
    const message = request.rawBody && parseMessage(request.rawBody, this.config.limits);
    if (message?.kind === 'request') return message;
    const { 'mcp-method': method = request.method, 'mcp-name': name } = request.headers;
    const nameParam = this.methods.get(String(method))?.nameParam;
    return { id: '', method: String(method), params: nameParam ? { [nameParam]: name } : {} };
  }
}
