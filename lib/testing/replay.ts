import { randomUUID } from 'node:crypto';
import { Conversation } from '../elicitation/conversation/conversation.js';
import type { Chain } from '../elicitation/rounds/chain.js';
import type { Call } from '../execution/call/call.js';
import type { Result } from '../protocol/protocol.types.js';
import { unavailable } from '../protocol/unavailable.js';
import type { Endpoint, Message, OnMessage } from './endpoint.js';
import { McpTestError } from './mcp-test.error.js';
import type { AroundRound } from './round-tap.js';

export type SendRound = (id: string, onMessage?: OnMessage) => Promise<Result>;

const chainOf = (call: Call): Chain => Conversation.of(call)?.host as Chain;

/** Whether the server can tell a repeat of this round from a new call. */
const isRecognised = (call: Call): boolean => chainOf(call).state !== undefined || chainOf(call).keyed;

/**
 * Sends a round in each way that a correct handler survives. A duplicate alone would hide an effect after a
 * question, since it is answered from the record. So such a round first fails between the handler and the record.
 */
export async function replayRound(
  { tap, taskReplay }: Endpoint,
  send: SendRound,
  onMessage: OnMessage,
): Promise<Result> {
  let lost = false;
  let repeatable = false;
  const drop = (call: Call): void => {
    const { latch } = Conversation.of(call) as Conversation;
    if (lost || !isRecognised(call) || (latch.halt && 'error' in latch.halt)) return;
    lost = true;
    latch.stop({ error: unavailable('Replay mode dropped this result.') });
  };
  const stage: AroundRound = async (run, call, policy, work) => {
    const result = await run(call, policy, () =>
      work(call).finally(() => {
        const halt = Conversation.of(call)?.latch.halt;
        if (halt && 'conclude' in halt) taskReplay.expect(chainOf(call).id);
        // An unedited method is never entered twice.
        if (!policy.opaque) drop(call);
      }),
    );
    // A first round that has done its work, or run a step, rightly does so again.
    const onlyAsked = result.resultType === 'input_required' && chainOf(call).transcript.steps.size === 0;
    repeatable = isRecognised(call) || policy.harmless || onlyAsked;
    return result;
  };
  const attempt = async (): Promise<Result> => {
    const id = randomUUID();
    const messages: Message[] = [];
    const result = await tap.during(id, stage, () => send(id, (message) => void messages.push(message)));
    for (const message of messages) await onMessage(message);
    return result;
  };

  const result = await attempt().catch((error: unknown) => {
    if (lost && error instanceof McpTestError) return attempt();
    throw error;
  });
  if (repeatable) await send(randomUUID());
  return result;
}
