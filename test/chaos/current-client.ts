import { setTimeout } from 'node:timers/promises';
import { Wire } from '../support/wire.js';
import type { Chain, Reply } from './chain.js';
import { type Network, type Send, textOf, tokenOf } from './network.js';

const capabilities = { elicitation: { form: {} }, extensions: { 'io.modelcontextprotocol/tasks': {} } };

/** Plays a chain as a client of 2026-07-28, and gives its last reply. */
export async function playCurrent(chain: Chain, network: Network, url: string): Promise<Reply> {
  const { random, plan } = chain;
  const wire = new Wire(url, { capabilities });
  const as =
    (user: string, method: string, params: object): Send =>
    async (signal) => {
      const headers = { authorization: tokenOf(user) };
      const { status, result, error } = await wire.send(method, params, { signal, headers });
      return { status, result, error };
    };

  async function request(method: string, params: object, { owned = true, repeatable = true } = {}) {
    if (owned) await network.intrude(as(chain.stranger, method, params));
    const send = as(chain.user, method, params);
    if (repeatable) network.duplicate(send);
    return network.persist(() => network.lossy(send));
  }

  const answer = ({ inputRequests }: Reply['result']) =>
    Object.fromEntries(
      Object.entries<any>(inputRequests).map(([key, { params }]) => [key, chain.decide(params.message)]),
    );

  async function follow(taskId: string) {
    if (plan.cancels) {
      await setTimeout(random.below(300));
      await request('tasks/cancel', { taskId });
    }
    for (;;) {
      const reply = await network.persist(async () => {
        await setTimeout(200);
        const polled = await request('tasks/get', { taskId }, { repeatable: false });
        return polled.result?.status === 'working' ? undefined : polled;
      });
      if (reply.result?.status !== 'input_required') {
        // A second look, for the judge: a finished task never changes.
        chain.background.push(
          setTimeout(2000).then(() => network.send(as(chain.user, 'tasks/get', { taskId }))),
        );
        return reply;
      }
      await request('tasks/update', { taskId, inputResponses: answer(reply.result) });
    }
  }

  // No tool without a key has an effect before its first question, so every first round may be repeated.
  const begin = () => request('tools/call', chain.call, { owned: false });
  let reply = await begin();
  for (let restarts = 0; ;) {
    if (reply.result?.resultType === 'task') return follow(reply.result.taskId);
    // A late duplicate of the first round has taken the call over.
    if (plan.keyed && /is out of date/.test(textOf(reply)) && restarts++ < 3) reply = await begin();
    else if (reply.result?.resultType !== 'input_required') return reply;
    else {
      const { requestState } = reply.result;
      reply = await request('tools/call', {
        ...chain.call,
        requestState,
        inputResponses: answer(reply.result),
      });
    }
  }
}
