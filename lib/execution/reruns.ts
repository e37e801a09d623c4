import { AsyncLocalStorage } from 'node:async_hooks';

/** Tells apart the runs of a method that an interceptor starts again. After a time-out, they overlap. */
export class Reruns {
  private readonly storage = new AsyncLocalStorage<number>();
  private latest = 0;
  private firstIsRunning = true;
  private ended = false;

  constructor(first: Promise<unknown>) {
    const done = (): boolean => (this.firstIsRunning = false);
    first.then(done, done);
  }

  /** The run that the calling code belongs to. The first, 0, has no store, since most calls have no other. */
  get current(): number {
    if (this.ended) return -1;
    return this.storage.getStore() ?? (this.firstIsRunning ? 0 : this.latest);
  }

  start<T>(work: (run: number) => T): T {
    return this.storage.run(++this.latest, work, this.latest);
  }

  /** The storage slows every promise. Code that goes on after this belongs to no run. */
  end(): void {
    this.ended = true;
    this.storage.disable();
  }
}
