import { setTimeout } from 'node:timers/promises';
import type { Chain, Reply } from './chain.js';
import type { Tally } from './tally.js';

/** A chain that has no outcome after this long is stuck. */
const PATIENCE_MS = 180_000;
const REPLY_MS = 20_000;

export type Send = (signal: AbortSignal) => Promise<Reply>;

export const tokenOf = (user: string) => `Bearer ${user}.token-of-the-chaos-run`;

export const textOf = ({ result, error }: Reply): string =>
  error?.message ?? result?.content?.[0]?.text ?? '';

/** Over a 2025-era stream, such an error has status 200. */
export const asksToResend = (reply: Reply) => /Send (it|the .*) again/.test(textOf(reply));

/** Whether a later attempt may fare better. */
export const isTransient = (reply: Reply) =>
  reply.status >= 502 ||
  asksToResend(reply) ||
  /^The request was cancelled|^The user did not answer/.test(textOf(reply));

/** One chain's way to the fleet, which repeats requests and loses responses. */
export class Network {
  private readonly deadline = Date.now() + PATIENCE_MS;

  constructor(
    private readonly chain: Chain,
    private readonly faults: Tally,
  ) {}

  /** Repeats `attempt` until it gives something. */
  async persist<T>(attempt: () => Promise<T | undefined>): Promise<T> {
    for (let pause = 100; Date.now() < this.deadline; pause = Math.min(pause * 2, 2000)) {
      const outcome = await attempt();
      if (outcome) return outcome;
      await setTimeout(pause);
    }
    throw new OutOfPatience();
  }

  /** Undefined if no usable reply came. */
  async send(send: Send, timeoutMs = REPLY_MS, log = this.chain.replies) {
    const reply = await send(AbortSignal.timeout(timeoutMs)).catch(() => undefined);
    if (reply) log.push(reply);
    return reply && !isTransient(reply) ? reply : undefined;
  }

  /** One attempt, which may be cut off or lose its response. */
  async lossy(send: Send) {
    const { random } = this.chain;
    if (!random.percent(10)) return this.send(send);
    this.faults.add('response dropped');
    await this.send(send, random.pick([random.below(100), REPLY_MS]));
    return undefined;
  }

  duplicate(send: Send) {
    const { random, background } = this.chain;
    if (random.percent(15)) {
      this.faults.add('concurrent duplicate');
      background.push(this.send(send));
    }
    if (random.percent(15)) {
      this.faults.add('late duplicate');
      background.push(setTimeout(random.below(4000)).then(() => this.send(send)));
    }
  }

  /** Now and then, another user sends what only the owner may. */
  async intrude(send: Send) {
    if (!this.chain.random.percent(5)) return;
    this.faults.add('request by another user');
    await this.send(send, REPLY_MS, this.chain.strangerReplies);
  }
}

export class OutOfPatience extends Error {}
