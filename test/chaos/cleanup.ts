/** Ends what a run has started, even what is still starting, and lets nothing start afterwards. */
export class Cleanup {
  private readonly endings: (() => Promise<unknown>)[] = [];
  private ending?: Promise<void>;

  own<T>(start: () => Promise<T>, end: (started: T) => unknown): Promise<T> {
    if (this.ending) return Promise.reject(new Error('The run is over.'));
    const starting = start();
    this.endings.push(() => starting.then(end));
    return starting;
  }

  run() {
    return (this.ending ??= this.endAll());
  }

  private async endAll() {
    for (const end of this.endings.reverse()) await end().catch(() => {});
  }
}
