import type { Rounds } from '../elicitation/rounds/rounds.js';
import type { RequestId } from '../protocol/protocol.types.js';

export type RunRound = Rounds['run'];
export type AroundRound = (run: RunRound, ...round: Parameters<RunRound>) => ReturnType<RunRound>;

/** Stands around the rounds of chosen requests, for what no client can do: see a 2025 question's key, or stage a failure. */
export class RoundTap {
  private readonly tapped = new Map<RequestId, AroundRound>();

  constructor(rounds: Rounds) {
    const run: RunRound = rounds.run.bind(rounds);
    rounds.run = (...round) => this.tapped.get(round[0].id)?.(run, ...round) ?? run(...round);
  }

  during<T>(id: RequestId, around: AroundRound, send: () => Promise<T>): Promise<T> {
    this.tapped.set(id, around);
    return send().finally(() => this.tapped.delete(id));
  }
}
