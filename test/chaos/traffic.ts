import type { Chain } from './chain.js';
import { playCurrent } from './current-client.js';
import { Network, OutOfPatience } from './network.js';
import { playOld } from './old-client.js';
import type { Tally } from './tally.js';

const CONCURRENCY = 100;

/** Plays the chains in order, a limited number at a time. */
export class Traffic {
  private readonly playing = new Set<Promise<void>>();
  private started = 0;

  constructor(
    private readonly chains: Chain[],
    private readonly url: string,
    private readonly faults: Tally,
  ) {}

  /** Resolves when this share of all chains has begun. */
  async startUpTo(share: number) {
    while (this.started < Math.round(share * this.chains.length)) {
      if (this.playing.size >= CONCURRENCY) await Promise.race(this.playing);
      else {
        const playing = this.play(this.chains[this.started++]).then(() => void this.playing.delete(playing));
        this.playing.add(playing);
      }
    }
  }

  /** Resolves when the chains that have begun have an outcome. */
  async ended() {
    await Promise.all(this.playing);
  }

  /** Waits for their duplicates too, which may send duplicates of their own. */
  async quiet() {
    await this.ended();
    for (const { background } of this.chains) while (background.length > 0) await background.pop();
  }

  private async play(chain: Chain) {
    const play = chain.era === '2026' ? playCurrent : playOld;
    try {
      chain.last = await play(chain, new Network(chain, this.faults), this.url);
    } catch (error) {
      if (!(error instanceof OutOfPatience)) throw error;
    }
  }
}
