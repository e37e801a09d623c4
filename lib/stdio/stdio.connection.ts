import type { Writable } from 'node:stream';
import type { McpLimits } from '../config/limits.js';
import { toMcpError } from '../execution/failures.js';
import type { EraRouter } from '../legacy/era.router.js';
import { SESSION_HEADER } from '../legacy/session.js';
import { McpError } from '../protocol/mcp.error.js';
import { encodeError } from '../protocol/message.encoder.js';
import { parseMessage } from '../protocol/message.parser.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { RequestId, RpcMessage, RpcRequest } from '../protocol/protocol.types.js';
import { readLines } from './line-reader.js';
import { type StdioChannel, StdioExchange } from './stdio.exchange.js';
import type { StdioOptions } from './stdio.options.js';

const isBlank = (line: Buffer): boolean => line.every((byte) => byte <= 0x20);

/** Serves one client over a pair of streams, one message a line. */
export class StdioConnection implements StdioChannel {
  readonly headers: StdioChannel['headers'];
  readonly user?: object;
  private readonly running = new Map<RequestId, StdioExchange>();
  private sessionStream?: StdioExchange;

  constructor(
    private readonly router: EraRouter,
    private readonly limits: McpLimits,
    private readonly output: Pick<Writable, 'write' | 'writableLength'>,
    { headers, principal }: StdioOptions,
  ) {
    this.headers = { ...headers };
    this.user = typeof principal === 'string' ? { id: principal, sub: principal } : principal;
  }

  /** Resolves when the input ends. Requests may still be running. */
  async serve(input: AsyncIterable<Buffer>): Promise<void> {
    const { bodyBytes } = this.limits;
    for await (const line of readLines(input, bodyBytes)) {
      if (!line) this.refuse(undefined, `The line is longer than the limit of ${bodyBytes} bytes.`);
      if (!line || isBlank(line)) continue;
      const message = parseMessage(line, this.limits);
      if (message.kind === 'malformed') this.write(encodeError(message.id, message.error));
      else if (message.kind !== 'request') void this.accept(message);
      // What follows a handshake depends on it.
      else if (message.method === 'initialize')
        await this.respond(message).then(() => this.openSessionStream());
      else void this.respond(message);
    }
  }

  notify(message: string): boolean {
    const keepsUp = this.output.writableLength <= this.limits.streamBufferBytes + 2 * this.limits.resultBytes;
    if (keepsUp) this.write(message);
    return keepsUp;
  }

  private async respond(request: RpcRequest): Promise<void> {
    const { id } = request;
    if (this.running.has(id)) return this.refuse(id, 'A request with this id is still running.');
    const exchange = new StdioExchange(this);
    this.running.set(id, exchange);
    let body: string | undefined;
    try {
      ({ body } = await this.router.route(request, exchange));
    } catch (error) {
      body = encodeError(id, toMcpError(error));
    }
    this.running.delete(id);
    if (body !== undefined && !exchange.cancelled) this.write(body);
  }

  /** Neither a notification nor a response may be answered, even with an error. */
  private async accept(message: Exclude<RpcMessage, RpcRequest>): Promise<void> {
    if (message.kind === 'notification') {
      if (message.method === 'notifications/cancelled')
        this.running.get(message.params.requestId as RequestId)?.cancel();
      return;
    }
    await (async () => this.router.route(message, new StdioExchange(this)))().catch(toMcpError);
  }

  private openSessionStream(): void {
    if (!(SESSION_HEADER in this.headers)) return;
    this.sessionStream?.cancel();
    this.sessionStream = new StdioExchange(this);
    this.router.stream(this.sessionStream).catch(toMcpError);
  }

  private refuse(id: RequestId | undefined, message: string): void {
    this.write(encodeError(id, new McpError(ErrorCode.invalidRequest, message)));
  }

  private write(message: string): void {
    this.output.write(`${message}\n`);
  }
}
