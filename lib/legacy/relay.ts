import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import type { InputRequest } from '../elicitation/conversation/transcript.js';
import type { Call } from '../execution/call/call.js';
import { type Caller, callerOf, credentialOf, isAnonymous, isSameCaller } from '../execution/call/caller.js';
import { isRecord } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { encodeNotification } from '../protocol/message.encoder.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { JsonObject, RequestId, RpcResponse } from '../protocol/protocol.types.js';
import { unavailable } from '../protocol/unavailable.js';
import { digest } from '../sealing/digest.js';
import { refuseNewerFormat } from '../sealing/newer-format.js';
import { Sealer } from '../sealing/sealer.js';
import { Catalog } from '../server/catalog.js';
import { Streams } from '../subscriptions/streams.js';
import type { Subscription } from '../subscriptions/subscription.js';
import type { ListName } from '../subscriptions/topics.js';
import { ToolError } from '../tools/tool.error.js';
import type { LegacyExchange } from './legacy.exchange.js';
import { type Contents, Mailboxes } from './mailboxes.js';
import { translateQuestion } from './question.translation.js';
import type { Session } from './session.js';

/** Sealed into a question's id, so that any instance can check the answer. */
interface Ticket {
  box: string;
  field: string;
  caller: Caller;
  entry: [list: ListName, key: string];
}

const POLL_MS = 2000;

const afterMicrotasks = (work: () => void): void => void Promise.resolve().then(() => process.nextTick(work));

const ticketContextOf = (session: Session): string => `question v1 ${session.id}`;

/** One mailbox for each request. A caller's own text goes into a topic only as a hash. */
const boxOf = (session: Session, id: RequestId): string =>
  `${session.id}:${typeof id === 'number' ? id : digest(id)}`;

/** Carries a 2025-era client's answers and cancellations from the instance that gets them to the one that holds the call. */
@Injectable()
export class Relay {
  private waiting = 0;

  constructor(
    private readonly mailboxes: Mailboxes,
    private readonly sealer: Sealer,
    private readonly streams: Streams,
    private readonly catalog: Catalog,
    private readonly config: McpConfig,
  ) {}

  /** Returns the function that stops watching. */
  watchCancel(session: Session, id: RequestId, exchange: LegacyExchange): () => void {
    let ended = false;
    let stop: (() => void) | undefined;
    // A cancellation arrives by I/O, so a call that ends before the next I/O needs no watching.
    afterMicrotasks(() => {
      if (ended) return;
      const box = boxOf(session, id);
      stop = this.mailboxes.watch(box, () => void this.check(box, exchange));
    });
    return () => {
      ended = true;
      stop?.();
    };
  }

  /** A call is cancelled by its session's owner, or with the credential that it was made with. */
  async cancel(call: Call, session: Session, id: RequestId): Promise<void> {
    const owns = !isAnonymous(session.caller) && (await isSameCaller(session.caller, call));
    await this.mailboxes.update(boxOf(session, id), 60_000, () =>
      owns ? { cancelled: true } : { cancelledWith: credentialOf(call.request) },
    );
  }

  /** Only the first answer to a question counts. */
  async answer(call: Call, session: Session, { id, result, error }: RpcResponse): Promise<void> {
    refuseNewerFormat(
      String(id),
      'The question',
      (message) => new McpError(ErrorCode.invalidRequest, message),
    );
    const ticket = this.sealer.open<Ticket>(String(id), ticketContextOf(session));
    if (!ticket || !(await this.mayAnswer(ticket, call, session))) {
      throw new McpError(
        ErrorCode.invalidRequest,
        'This response answers no question that was put to this caller.',
      );
    }
    const { roundMs, stateBytes } = this.config.limits;
    const fits = error === undefined && JSON.stringify(result ?? null).length <= stateBytes;
    await this.mailboxes.update(ticket.box, roundMs, (contents) =>
      contents[ticket.field] ? {} : { [ticket.field]: fits ? { result } : {} },
    );
  }

  /** Puts one round's questions to the client, and gives the `inputResponses` for the next. */
  async ask(
    call: Call,
    session: Session,
    exchange: LegacyExchange,
    requests: Record<string, InputRequest>,
  ): Promise<JsonObject> {
    const { waitingCalls } = this.config.limits;
    if (this.waiting >= waitingCalls)
      throw unavailable(
        `${waitingCalls} calls are waiting for answers, which is the limit. Try again later.`,
      );
    const box = boxOf(session, call.id);
    const entry = [call.method.split('/')[0], call.entry?.key] as Ticket['entry'];
    const questions = Object.entries(requests).map(([key, request]) => {
      const ticket: Ticket = { box, field: randomUUID(), caller: callerOf(call), entry };
      const id = this.sealer.seal(ticket, ticketContextOf(session));
      return {
        key,
        field: ticket.field,
        message: { jsonrpc: '2.0', id, ...translateQuestion(request, session.protocolVersion) },
      };
    });
    // As a stream, the wait gets keep-alives, and ends when the client leaves or the server stops.
    const stream = this.streams.add(exchange.connection);
    this.waiting++;
    let contents: Contents = {};
    try {
      await exchange.outbox;
      for (const { message } of questions) exchange.connection.send(JSON.stringify(message));
      contents = await this.collect(
        box,
        questions.map(({ field }) => field),
        stream,
        exchange,
      );
    } finally {
      this.waiting--;
      stream.close();
    }
    const unanswered = questions.filter(({ field }) => !contents[field]);
    for (const { message } of unanswered)
      exchange.connection.send(encodeNotification('notifications/cancelled', { requestId: message.id }));
    if (unanswered.length > 0) throw new ToolError('The user did not answer, so the request was stopped.');
    const responses = questions.map(
      ({ key, field }) => [key, (contents[field] as { result?: unknown }).result] as const,
    );
    if (!responses.every(([, result]) => isRecord(result)))
      throw new ToolError('The client could not answer the question, so the request was stopped.');
    return Object.fromEntries(responses);
  }

  private async mayAnswer({ caller, entry }: Ticket, call: Call, session: Session): Promise<boolean> {
    // A public method names nobody, but the session may still know whose token was refreshed.
    if (!caller.named && session.caller.named && (await isSameCaller(session.caller, call))) return true;
    return isSameCaller(caller, call, this.catalog.find(...entry)?.handler);
  }

  private async collect(
    box: string,
    fields: readonly string[],
    stream: Subscription,
    exchange: LegacyExchange,
  ): Promise<Contents> {
    let collected: Contents = {};
    const look = async (): Promise<void> => {
      const contents = await this.check(box, exchange);
      if (!fields.every((field) => contents[field])) return;
      collected = contents;
      stream.close();
    };
    // Pub/sub may drop a message, so the mailbox is polled as well.
    const poll = setInterval(() => void look(), POLL_MS);
    const timeout = setTimeout(() => stream.close(), this.config.limits.roundMs);
    stream.onClose(this.mailboxes.watch(box, () => void look()));
    exchange.onCancel(() => stream.close());
    await stream.closed;
    clearInterval(poll);
    clearTimeout(timeout);
    return exchange.cancelled ? {} : collected;
  }

  private async check(box: string, exchange: LegacyExchange): Promise<Contents> {
    const contents = await this.mailboxes.read(box).catch((): Contents => ({}));
    if (contents.cancelled || contents.cancelledWith === credentialOf(exchange.request)) exchange.cancel();
    return contents;
  }
}
