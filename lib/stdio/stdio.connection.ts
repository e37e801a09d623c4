import { Logger } from '@nestjs/common';
import type { McpLimits } from '../config/limits.js';
import { toMcpError } from '../execution/failures.js';
import type { EraRouter } from '../legacy/era.router.js';
import { SESSION_HEADER } from '../legacy/session.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { encodeError, encodeNotification } from '../protocol/message.encoder.js';
import { type MalformedMessage, parseMessage } from '../protocol/message.parser.js';
import { ErrorCode, MetaKey } from '../protocol/protocol.constants.js';
import type { JsonObject, RequestId, RpcMessage, RpcRequest } from '../protocol/protocol.types.js';
import { unavailable } from '../protocol/unavailable.js';
import { readLines } from './line-reader.js';
import { SessionStreamExchange } from './session-stream.exchange.js';
import { type StdioChannel, StdioExchange } from './stdio.exchange.js';
import type { StdioOptions } from './stdio.options.js';
import type { StdioOutput } from './stdio.output.js';

/** On stdio only the messages say which era a client is of. */
const ERA_HEADERS = ['mcp-protocol-version', SESSION_HEADER];

/** Serves one client, one message a line. */
export class StdioConnection implements StdioChannel {
  readonly headers: StdioChannel['headers'];
  readonly user?: object;
  readonly maxBacklog: number;
  private readonly logger = new Logger('McpModule');
  private readonly running = new Map<RequestId, StdioExchange>();
  private sessionStream?: SessionStreamExchange;

  constructor(
    private readonly router: EraRouter,
    private readonly limits: McpLimits,
    readonly output: StdioOutput,
    { headers = {}, principal }: StdioOptions,
  ) {
    this.headers = Object.fromEntries(
      Object.entries(headers).filter(
        ([name, value]) => value !== undefined && !ERA_HEADERS.includes(name.toLowerCase()),
      ),
    );
    this.user = typeof principal === 'string' ? { id: principal, sub: principal } : principal;
    // Results share the pipe, and a large one (its data twice, as text too) is no sign of a slow reader.
    this.maxBacklog = limits.streamBufferBytes + 2 * limits.resultBytes;
  }

  /** Resolves when the input ends. Requests may still be running. */
  async serve(input: AsyncIterable<Buffer>): Promise<void> {
    const { bodyBytes } = this.limits;
    for await (const line of readLines(input, bodyBytes)) {
      if (!line) this.refuse(`The line is longer than the limit of ${bodyBytes} bytes.`);
      if (!line?.toString().trim()) continue;
      const message = parseMessage(line, this.limits);
      if (message.kind === 'malformed') this.reject(message);
      else if (message.kind !== 'request')
        this.accept(message).catch((error) => this.ignore('A response was ignored', error));
      // What follows a handshake depends on it.
      else if (message.method === 'initialize') await this.respond(message);
      else void this.respond(message);
    }
  }

  /** Answers the requests that outlasted the shutdown. */
  abandon(): void {
    const error = unavailable('The server stopped before the request finished. It may have taken effect.');
    for (const [id, exchange] of this.running) {
      if (!exchange.cancelled) this.output.send(encodeError(id, error));
      exchange.cancel();
    }
  }

  private async respond(request: RpcRequest): Promise<void> {
    const { id } = request;
    // An error with that id would pass for the failure of the request that is running.
    if (this.running.has(id))
      return this.refuse(`A request with the id ${JSON.stringify(id)} is still running.`);
    const exchange = new StdioExchange(this);
    this.running.set(id, exchange);
    let body: string | undefined;
    try {
      ({ body } = await this.router.route(request, exchange));
    } catch (error) {
      body = encodeError(id, toMcpError(error));
    }
    if (exchange.session) await this.openSession(exchange.session);
    this.running.delete(id);
    if (body === undefined || exchange.cancelled) return;
    this.output.send(body);
    // The result says that the end was graceful. With no stream to close, this notification is the end itself.
    if (request.method === 'subscriptions/listen' && exchange.streamed) {
      const params = { requestId: id, _meta: { [MetaKey.subscriptionId]: id } };
      this.output.send(encodeNotification('notifications/cancelled', params));
    }
  }

  private async accept(message: Exclude<RpcMessage, RpcRequest>): Promise<void> {
    if (message.kind === 'response') await this.router.route(message, new StdioExchange(this));
    else if (message.method === 'notifications/cancelled') this.cancel(message.params);
  }

  private cancel({ requestId, reason }: JsonObject): void {
    const exchange = this.running.get(requestId as RequestId);
    if (exchange && typeof reason === 'string')
      this.logger.debug(`The client cancelled the request ${quote(String(requestId))}: ${quote(reason)}`);
    exchange?.cancel();
  }

  private reject({ id, error, notification }: MalformedMessage): void {
    if (notification) this.ignore('A notification was ignored', error);
    else this.output.send(encodeError(id, error));
  }

  /** Does what a 2025-era client does over HTTP: sends the session back, and opens its stream. */
  private openSession(session: string): Promise<void> {
    this.headers[SESSION_HEADER] = session;
    if (this.sessionStream) this.sessionStream.cancel();
    // The client did not ask for this stream, so it takes none of the client's.
    else this.limits.streams++;
    const stream = (this.sessionStream = new SessionStreamExchange(this));
    return new Promise((resolve) => {
      stream.onOpen = resolve;
      void this.router
        .stream(stream)
        .catch((error) => this.ignore('The client will get no list changes or resource updates', error))
        .then(resolve);
    });
  }

  /** For failures that the protocol has no message for. */
  private ignore(consequence: string, error: unknown): void {
    this.logger.warn(`${consequence}: ${JSON.stringify(toMcpError(error).message)}`);
  }

  private refuse(message: string): void {
    this.output.send(encodeError(undefined, new McpError(ErrorCode.invalidRequest, message)));
  }
}
