import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { Conversation } from '../elicitation/conversation/conversation.js';
import { Chain } from '../elicitation/rounds/chain.js';
import { outcomeUnknown } from '../elicitation/outcome-unknown.js';
import type { InputRequest } from '../elicitation/conversation/transcript.js';
import { Call } from '../execution/call/call.js';
import { presentFailure } from '../execution/failures.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { ClientCapabilities, RequestMeta, Result, RpcRequest } from '../protocol/protocol.types.js';
import { isUnavailable } from '../protocol/unavailable.js';
import { Dispatcher } from '../server/dispatch/dispatcher.js';
import { Extensions } from '../server/extensions/extensions.js';
import { ToolError } from '../tools/tool.error.js';
import { LegacyExchange } from './legacy.exchange.js';
import { Preferences } from './preferences.js';
import { Relay } from './relay.js';
import { translateResult } from './result.translation.js';
import { type Session, SESSION_HEADER } from './session.js';
import { sessionNotFound, usableSession } from './session.ownership.js';

const PARTLY_DONE = 'It was stopped, and its first steps may have taken effect. Check before you try again.';

function cannotServe({ extensions, ...needed }: ClientCapabilities, tooNew: boolean): string {
  const why = tooNew ? 'takes a client of MCP 2026-07-28' : 'this client does not support';
  const cause = extensions
    ? `needs the extension ${Object.keys(extensions).join(', ')}, which ${why}`
    : `has to ask a question, and this client does not support ${JSON.stringify(needed)}`;
  return `This request ${cause}.`;
}

function stepsWouldRepeat(call: Call): boolean {
  const host = Conversation.of(call)?.host;
  return host instanceof Chain && host.stepsWouldRepeat;
}

/** A 503 asks for the same round again. This client has no state to send, and would start a second call. */
const mayBeSentAgain = (call: Call): boolean =>
  call.params.requestState === undefined && !stepsWouldRepeat(call);

/** Does for a 2025-era client what a current one does itself: sends the request again with each round's answers. */
@Injectable()
export class RoundDriver {
  constructor(
    private readonly config: McpConfig,
    private readonly dispatcher: Dispatcher,
    private readonly relay: Relay,
    private readonly preferences: Preferences,
    private readonly extensions: Extensions,
  ) {}

  /** Undefined if the client cancelled. */
  async run(
    request: RpcRequest,
    meta: RequestMeta,
    connection: Exchange,
    session?: Session,
  ): Promise<Result | undefined> {
    const exchange = new LegacyExchange(
      connection,
      async () => session && (await this.preferences.read(session)).logLevel,
    );
    const stopWatching = session && this.relay.watchCancel(session, request.id, exchange);
    if (connection.transport === 'stdio') connection.onCancel(() => exchange.cancel());
    request.params.requestState = request.params.inputResponses = undefined;
    let call = new Call(this.config, request, meta, exchange);
    let result: Result;
    try {
      result = await this.dispatcher.dispatch(call);
      while (result.resultType === 'input_required') {
        const questions = result.inputRequests as Record<string, InputRequest>;
        const inputResponses = await this.relay.ask(
          call,
          await usableSession(session, call),
          exchange,
          questions,
        );
        const params = { ...call.pristineParams(), inputResponses, requestState: result.requestState };
        exchange.nextRound();
        call = new Call(this.config, { ...request, params }, meta, exchange);
        result = await this.dispatcher.dispatch(call);
      }
    } catch (error) {
      if (exchange.cancelled) return undefined;
      result = this.present(error, call, session);
    } finally {
      stopWatching?.();
      if (exchange.outbox) await exchange.outbox;
    }
    return exchange.cancelled ? undefined : translateResult(result, call);
  }

  private present(error: unknown, call: Call, session?: Session): Result {
    if (error instanceof ToolError) return presentFailure(error, call);
    if (isUnavailable(error) && !mayBeSentAgain(call))
      return presentFailure(outcomeUnknown('this call'), call);
    if (!(error instanceof McpError) || error.code !== ErrorCode.missingCapability) throw error;
    const { requiredCapabilities } = error.data as { requiredCapabilities: ClientCapabilities };
    const tooNew = Object.keys(requiredCapabilities.extensions ?? {}).some(
      (id) => !this.extensions.legacy.has(id),
    );
    // The client may well have the capability: it was in the session that can no longer be read.
    const sessionLost = !session && !tooNew && SESSION_HEADER in call.request.headers;

    // After a 404, hosts start a new session and send the request again.
    if (sessionLost && !stepsWouldRepeat(call)) throw sessionNotFound();
    const cause = sessionLost
      ? 'This request has to ask a question, and the session has ended. Reconnect.'
      : cannotServe(requiredCapabilities, tooNew);
    const outcome = Conversation.of(call)?.host.transcript.steps.size
      ? PARTLY_DONE
      : 'It was not carried out.';
    return presentFailure(new ToolError(`${cause} ${outcome}`), call);
  }
}
