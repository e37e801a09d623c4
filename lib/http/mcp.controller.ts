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
import { Extensions } from '../server/extensions/extensions.js';
import { errorReply, type Reply } from '../server/dispatch/responder.js';
import { allowOrigin } from './cors.js';
import type { HttpExchange } from './http.exchange.js';
import { OriginGuard } from './origin.guard.js';
import { RefusalReporter } from './refusal.reporter.js';
import { RoutingHeadersGuard } from './routing-headers.guard.js';

/** The id of the request, once its body has been read. */
interface Seen {
  id?: RequestId;
}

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
    private readonly extensions: Extensions,
    private readonly refusals: RefusalReporter,
  ) {}

  async handle(exchange: HttpExchange, failure?: McpError): Promise<void> {
    const { request, response } = exchange;
    const seen: Seen = {};
    let reply: Reply;
    try {
      this.originGuard.canActivate(new ExecutionContextHost([request, response]));
      const origin = request.headers.origin as string | undefined;
      if (origin !== undefined) allowOrigin(exchange, origin, this.originGuard.lists(origin));
      if (request.method === 'OPTIONS' && !failure) return exchange.end(204);
      reply = await this.wrap(exchange, () => this.answer(exchange, seen, failure));
    } catch (error) {
      reply = errorReply(seen.id, toRefusal(error));
    }
    this.refusals.report(exchange, reply);
    exchange.end(reply.status, reply.body);
  }

  private wrap(exchange: HttpExchange, answer: () => Promise<Reply>, index = 0): Promise<Reply> {
    const around = this.extensions.aroundHttp[index];
    if (!around) return answer();
    let reply: Reply | undefined;
    const next = async (): Promise<number> => (reply = await this.wrap(exchange, answer, index + 1)).status;
    return around(exchange, this.config, next).then(() => {
      if (!reply) throw new Error('An aroundHttp hook gave no response. Await next(), or throw.');
      return reply;
    });
  }

  private async answer(exchange: HttpExchange, seen: Seen, failure?: McpError): Promise<Reply> {
    const { request, response } = exchange;
    try {
      if (failure) throw failure;
      if (request.method === 'GET' && this.router.servesLegacy && SESSION_HEADER in request.headers) {
        await this.router.stream(exchange);
        return { status: 200 };
      }
      this.assertJsonPost(exchange);

      const message = parseMessage(request.rawBody ?? Buffer.alloc(0), this.config.limits);
      if (message.kind === 'request' || message.kind === 'malformed') seen.id = message.id;
      if (message.kind === 'malformed') throw message.error;
      this.routingGuard.canActivate(new ExecutionContextHost([request, response, message]));
      return await this.router.route(message, exchange);
    } catch (error) {
      return errorReply(seen.id, toRefusal(error));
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
    if (!/^(identity)?$/i.test(String(headers['content-encoding'] ?? ''))) {
      exchange.setHeader('Accept-Encoding', 'identity');
      throw invalid(415, 'Content-Encoding is not supported. Send the message uncompressed.');
    }
  }
}
