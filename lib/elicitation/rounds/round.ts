import { randomUUID } from 'node:crypto';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { Call } from '../../execution/call/call.js';
import type { RoundPolicy } from '../../execution/entry.interface.js';
import { presentFailure, toMcpError } from '../../execution/failures.js';
import { McpError } from '../../protocol/mcp.error.js';
import type { Result } from '../../protocol/protocol.types.js';
import { isUnavailable } from '../../protocol/unavailable.js';
import type { Head, RecordedResponse } from './admission.js';
import type { ChainState } from './chain-state.js';
import { Chain, type ChainTools, Replay } from './chain.js';
import type { PendingQuestion } from '../conversation/conversation-host.interface.js';
import { Conversation, type ConversationTools } from '../conversation/conversation.js';
import { outcomeUnknown } from '../outcome-unknown.js';

type Ending = { result: Result; next?: Head['next']; success?: boolean } | { error: unknown };

function unwrap(response: RecordedResponse): Result {
  if ('result' in response) return response.result;
  const { code, message, data, status } = response.error;
  throw new McpError(code, message, data, status);
}

/** One request of a chain: admits it, runs the handler, and records how it ended. */
export class Round {
  private openChain?: Chain;
  private openConversation?: Conversation;
  private over = false;
  /** The caller as the guards left them. The next round checks that before an interceptor or a durable scope adds to it. */
  private readonly identity: Record<'user' | 'tenant' | 'tenantId', unknown>;

  constructor(
    private readonly call: Call,
    private readonly policy: RoundPolicy,
    private readonly tools: ChainTools & ConversationTools,
  ) {
    const { user, tenant, tenantId } = call.request as HostRequest & { tenant?: unknown; tenantId?: unknown };
    this.identity = { user, tenant, tenantId };
  }

  get conversation(): Conversation {
    if (!this.openConversation) {
      this.openConversation = new Conversation(this.call, this.chain, this.tools);
      if (this.over) void this.openConversation.close();
    }
    return this.openConversation;
  }

  private get chain(): Chain {
    return (this.openChain ??= new Chain(this.call, this.sender(), this.policy, this.tools));
  }

  private sender(): HostRequest {
    return Object.create(this.call.request, Object.getOwnPropertyDescriptors(this.identity)) as HostRequest;
  }

  async run(work: (call: Call) => Promise<Result>): Promise<Result> {
    const { call, policy } = this;
    Conversation.offer(call, this);
    let ending: Ending;
    try {
      if (call.params.requestState !== undefined || policy.idempotencyKey !== undefined) {
        const { chain } = this;
        if (chain.keyed || (chain.state && (chain.state.recorded || !policy.harmless))) await chain.secure();
      }
      const result = await work(call);
      ending = { result, success: result.isError !== true };
    } catch (error) {
      ending = { error };
    }
    this.over = true;
    if (!this.openChain && 'result' in ending) return ending.result;
    await this.openConversation?.close();
    return this.finish(
      await this.conclude(ending).catch((error: unknown) => ({ error: this.withSafeAdvice(error) })),
    );
  }

  /** A 503 asks for the same request again. */
  private withSafeAdvice(error: unknown): unknown {
    return this.openChain?.stepsWouldRepeat && isUnavailable(error) ? outcomeUnknown('this call') : error;
  }

  private async conclude(ending: Ending): Promise<Ending> {
    const halt = this.openConversation?.latch.halt;
    if (halt && 'error' in halt) throw halt.error;
    if (halt)
      return 'questions' in halt ? this.inputRequired(halt.questions) : { result: await halt.conclude() };
    if ('error' in ending) return ending;
    if (this.chain.state && ending.success && this.openConversation?.commitHooks.length)
      await this.chain.secure();
    // A result that depends on answers may not be cached.
    const uncached = this.chain.transcript.answers.size > 0 && 'ttlMs' in ending.result;
    return uncached ? { ...ending, result: { ...ending.result, ttlMs: 0, cacheScope: 'private' } } : ending;
  }

  private async inputRequired(questions: Map<string, PendingQuestion>): Promise<Ending> {
    const { chain, tools } = this;
    // The answer and the next round of a 2025-era client are judged by this same request.
    for (const [key, value] of Object.entries(this.identity)) Reflect.set(this.call.request, key, value);
    if (!this.policy.harmless) await chain.secure();
    const { roundMs, chainMs } = this.call.server.limits;
    const now = Date.now();
    const { round = 0, startedAt = now } = chain.state ?? {};
    const { answers, memos } = chain.transcript.toJSON();
    const next = { id: randomUUID(), expiresAt: Math.min(now + roundMs, startedAt + chainMs) };
    const state: ChainState = {
      version: 1,
      chain: chain.id,
      ...next,
      round: round + 1,
      startedAt,
      recorded: chain.recorded,
      issuer: tools.states.issuer,
      asked: [...questions].map(([key, { asked }]) => [key, asked]),
      answers,
      memos,
    };
    const inputRequests = Object.fromEntries([...questions].map(([key, { request }]) => [key, request]));
    const requestState = tools.states.seal(state, this.call, chain.binding);
    return { next, result: { resultType: 'input_required', inputRequests, requestState } };
  }

  private async finish(ending: Ending): Promise<Result> {
    if ('error' in ending && ending.error instanceof Replay) {
      if (this.call.notes) this.call.notes.replayed = true;
      return unwrap(ending.error.response);
    }
    const response = 'error' in ending ? this.respondTo(ending.error) : { result: ending.result };
    if (this.openChain?.recorded) {
      try {
        await this.record(this.openChain, ending, response);
      } catch (error) {
        // Nobody else will run an unedited method again, so what it returned is the truth, recorded or not.
        if (this.policy.opaque && this.call.entered && 'success' in ending) return ending.result;
        return unwrap(this.respondTo(this.withSafeAdvice(error)));
      }
    }
    if ('success' in ending && ending.success) await this.openConversation?.commit();
    return unwrap(response);
  }

  private respondTo(error: unknown): RecordedResponse {
    try {
      return { result: presentFailure(error, this.call) };
    } catch (thrown) {
      const failure = toMcpError(thrown, this.call);
      return { error: { ...failure.toJSON(), status: failure.status } };
    }
  }

  private record(chain: Chain, ending: Ending, response: RecordedResponse): Promise<void> {
    const { call, policy } = this;
    const failed = 'error' in ending;
    const next = failed ? undefined : ending.next;
    const cancelled = failed && call.signal.aborted;
    const recoverable = chain.transcript.steps.size > 0 || 'error' in response || cancelled;
    // A halt that concludes the round has handed the work on.
    const untouched = !call.entered && (failed || 'success' in ending || next !== undefined);
    // An interceptor's time-out can end the round while a pipe still runs. Once the record says that the
    // method was not entered, entering it has to throw.
    call.barred = untouched;
    const resumable = failed && recoverable && !(policy.opaque && call.entered);
    return chain.release({ next, response, resumable, cancelled, untouched });
  }
}
