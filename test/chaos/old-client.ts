import { OldClient } from '../legacy/old-client.js';
import { messagesOf } from '../support/wire.js';
import type { Chain, Reply } from './chain.js';
import { asksToResend, type Network, type Send, textOf, tokenOf } from './network.js';

/** What the user is left with when a call without a key breaks off after they have agreed. */
const BROKEN_OFF: Reply = { status: 0, error: { message: 'Outcome unknown: the connection broke.' } };

/** Plays a chain as a client of 2025-11-25, which gets its questions on the call's stream. */
export async function playOld(chain: Chain, network: Network, url: string): Promise<Reply> {
  const bare = new OldClient(url).as(tokenOf(chain.user));
  const client = await network.persist(() => bare.initialize().catch(() => undefined));
  let lastId = 0;

  const post =
    (sender: OldClient, message: object): Send =>
    async (signal) => {
      const response = await sender.fetch(message, signal);
      const { value } = await messagesOf(response).next();
      return { status: response.status, error: value?.error };
    };

  async function answer({ id, params }: any, call: AbortSignal) {
    const agreement = { id, result: { action: 'accept', content: { confirm: true } } };
    await network.intrude(post(client.as(tokenOf(chain.stranger)), agreement));
    const send = post(client, { id, result: chain.decide(params.message) });
    network.duplicate(send);
    await network.persist(async () => call.aborted || network.lossy(send));
  }

  const call: Send = async (signal) => {
    const id = ++lastId;
    const response = await client.fetch({ id, method: 'tools/call', params: chain.call }, signal);
    for await (const message of messagesOf(response)) {
      if (!message.method) return { status: response.status, result: message.result, error: message.error };
      chain.replies.push({ status: response.status, result: { question: message.params } });
      if (message.method === 'elicitation/create') await answer(message, signal);
    }
    throw new Error('The stream ended with no response.');
  };

  // The whole call is the only thing that such a client can repeat, which is safe only with a key.
  if (chain.plan.keyed) network.duplicate(call);
  let doubts = 0;
  return network.persist(async () => {
    let invited = false;
    const reply = await network.lossy(async (signal) => {
      const response = await call(signal);
      invited = asksToResend(response);
      return response;
    });
    if (chain.plan.keyed)
      return reply && /is out of date|^Outcome unknown/.test(textOf(reply)) && doubts++ < 2
        ? undefined
        : reply;
    // The user does as the server says, so it is the server's fault if that repeats an effect.
    return reply ?? (invited || chain.consents.size === 0 ? undefined : BROKEN_OFF);
  });
}
