import { createHash } from 'node:crypto';

/** A stream of choices that depends only on its name, so one chain's timing cannot change another's plan. */
export class Random {
  private drawn = 0;

  constructor(private readonly name: string) {}

  fork(part: string | number) {
    return new Random(`${this.name}/${part}`);
  }

  below(limit: number) {
    return createHash('sha256').update(`${this.name}#${this.drawn++}`).digest().readUInt32BE() % limit;
  }

  percent(chance: number) {
    return this.below(100) < chance;
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)];
  }
}
