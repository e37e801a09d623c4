import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { Call } from '../execution/call/call.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { toMcpError } from '../execution/failures.js';
import { isRecord } from '../protocol/json.js';
import { encodeResult } from '../protocol/message.encoder.js';
import { isRequestId } from '../protocol/message.parser.js';
import type {
  JsonObject,
  RequestMeta,
  Result,
  RpcNotification,
  RpcRequest,
  RpcResponse,
} from '../protocol/protocol.types.js';
import { Dispatcher } from '../server/dispatch/dispatcher.js';
import { unknownMethod } from '../server/dispatch/method-table.js';
import { ACCEPTED, errorReply, type Reply } from '../server/dispatch/responder.js';
import { Relay } from './relay.js';
import { translateError } from './result.translation.js';
import { RoundDriver } from './round.driver.js';
import { type Session, Sessions } from './session.js';
import { type SessionMethod, SessionMethods } from './session.methods.js';
import { ownSession, usableSession } from './session.ownership.js';
import { headerVersion, OLDEST_VERSION } from './versions.js';

const CURRENT_ONLY: SessionMethod = ({ method }) => {
  throw unknownMethod(method);
};

function metaOf(params: JsonObject, exchange: Exchange, session?: Session): RequestMeta {
  const progressToken = isRecord(params._meta) ? params._meta.progressToken : undefined;
  return {
    protocolVersion: session?.protocolVersion ?? headerVersion(exchange) ?? OLDEST_VERSION,
    // A question needs a stream to go out on.
    clientCapabilities:
      session && exchange.streams ? session.capabilities : { extensions: session?.capabilities.extensions },
    clientInfo: session?.clientInfo,
    // The session's own level is applied as messages go out.
    logLevel: 'debug',
    progressToken: isRequestId(progressToken) ? progressToken : undefined,
  };
}

/** Translates the messages of the 2025 revisions to the one dispatcher, and its results back. */
@Injectable()
export class LegacyResponder {
  constructor(
    private readonly config: McpConfig,
    private readonly dispatcher: Dispatcher,
    private readonly sessions: Sessions,
    private readonly methods: SessionMethods,
    private readonly driver: RoundDriver,
    private readonly relay: Relay,
  ) {}

  async respond(request: RpcRequest, exchange: Exchange): Promise<Reply> {
    try {
      const session = this.sessions.of(exchange);
      const own = request.method === 'subscriptions/listen' ? CURRENT_ONLY : this.methods.get(request.method);
      const result = await (own
        ? this.serve(request, exchange, own)
        : this.driver.run(request, metaOf(request.params, exchange, session), exchange, session));
      if (result) return { status: 200, body: encodeResult(request.id, result) };
      // A cancelled request gets no response, which over HTTP is a stream that ends without one.
      if (exchange.streams) exchange.keepAlive?.();
      return ACCEPTED;
    } catch (error) {
      return errorReply(request.id, translateError(toMcpError(error)));
    }
  }

  /** Takes an answer to a question, or a notification. */
  async accept(message: RpcNotification | RpcResponse, exchange: Exchange): Promise<Reply> {
    if (message.kind === 'response') {
      await this.serve(
        { id: message.id, method: 'response', params: {} },
        exchange,
        async (call, session) => {
          await this.relay.answer(call, await usableSession(session, call), message);
          return {};
        },
      );
    } else if (message.method === 'notifications/cancelled' && isRequestId(message.params.requestId)) {
      const { requestId } = message.params;
      await this.serve({ ...message, id: requestId }, exchange, async (call, session) => {
        if (session) await this.relay.cancel(call, await usableSession(session, call), requestId);
        return {};
      });
    }
    return ACCEPTED;
  }

  /** Resolves when the session's stream of notifications has ended. */
  async stream(exchange: Exchange): Promise<void> {
    const request = { id: 0, method: 'subscriptions/listen', params: {} };
    await this.serve(request, exchange, async (call, session) =>
      this.methods.stream(call, await ownSession(session, call)),
    );
  }

  /** Behind the same guards as any request. */
  private serve(
    request: Omit<RpcRequest, 'kind'>,
    exchange: Exchange,
    method: SessionMethod,
  ): Promise<Result> {
    const session = this.sessions.of(exchange);
    const call = new Call(this.config, request, metaOf(request.params, exchange, session), exchange);
    return this.dispatcher.dispatch(call, { serve: () => method(call, session) });
  }
}
