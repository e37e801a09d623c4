import { Injectable } from '@nestjs/common';
import { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
import { McpConfig } from '../config/mcp.config.js';
import { toRefusal } from '../execution/failures.js';
import { EraRouter } from '../legacy/era.router.js';
import { SESSION_HEADER } from '../legacy/session.js';
import { McpError } from '../protocol/mcp.error.js';
import { parseMessage } from '../protocol/message.parser.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { RequestId } from '../protocol/protocol.types.js';
import { errorReply } from '../server/responder.js';
import { allowOrigin } from './cors.js';
import type { HttpExchange } from './http.exchange.js';
import { OriginGuard } from './origin.guard.js';
import { RoutingHeadersGuard } from './routing-headers.guard.js';

const invalid = (status: number, message: string): McpError =>
  new McpError(ErrorCode.invalidRequest, message, undefined, status);

/** The stateless MCP endpoint. It is mounted by hand, so that the app's enhancers run once, aimed at the handler. */
@Injectable()
export class McpController {
  constructor(
    private readonly config: McpConfig,
    private readonly router: EraRouter,
    private readonly originGuard: OriginGuard,
    private readonly routingGuard: RoutingHeadersGuard,
  ) {}

  async handle(exchange: HttpExchange, failure?: McpError): Promise<void> {
    const { request, response } = exchange;
    const args: unknown[] = [request, response];
    const context = new ExecutionContextHost(args);
    let id: RequestId | undefined;
    try {
      this.originGuard.canActivate(context);
      const origin = request.headers.origin as string | undefined;
      if (origin !== undefined) allowOrigin(exchange, origin, this.originGuard.lists(origin));
      if (failure) throw failure;
      if (request.method === 'OPTIONS') return exchange.end(204);
      if (request.method === 'GET' && this.router.servesLegacy && SESSION_HEADER in request.headers) {
        await this.router.stream(exchange);
        return exchange.end(200);
      }
      this.assertJsonPost(exchange);

      const message = parseMessage(request.rawBody ?? Buffer.alloc(0), this.config.limits);
      if (message.kind === 'request' || message.kind === 'malformed') id = message.id;
      if (message.kind === 'malformed') throw message.error;
      args.push(message);
      this.routingGuard.canActivate(context);
      const { status, body } = await this.router.route(message, exchange);
      exchange.end(status, body);
    } catch (error) {
      const { status, body } = errorReply(id, toRefusal(error));
      exchange.end(status, body);
    }
  }

  private assertJsonPost(exchange: HttpExchange): void {
    const { method, headers } = exchange.request;
    if (method !== 'POST') {
      exchange.setHeader('Allow', 'POST');
      throw invalid(405, 'Send MCP messages with POST.');
    }
    if (!/^application\/json\s*(;|$)/i.test(String(headers['content-type']))) {
      throw invalid(415, 'Content-Type must be application/json.');
    }
    if ((headers['content-encoding'] ?? 'identity') !== 'identity') {
      exchange.setHeader('Accept-Encoding', 'identity');
      throw invalid(415, 'Content-Encoding is not supported. Send the message uncompressed.');
    }
  }
}
