import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable } from '@nestjs/common';

/** Knows whether code runs inside a step. Its storage slows every promise, so it is on only while a step runs. */
@Injectable()
export class StepScope {
  private readonly storage = new AsyncLocalStorage<{ owner: object; key?: string }>();
  private running = 0;

  /** The key of the step of `owner` that the caller is in. */
  keyWithin(owner: object): string | undefined {
    const step = this.storage.getStore();
    return step?.owner === owner ? step.key : undefined;
  }

  async run<T>(owner: object, key: string, work: () => T | Promise<T>): Promise<T> {
    const step: { owner: object; key?: string } = { owner, key };
    this.running++;
    try {
      return await this.storage.run(step, work);
    } finally {
      step.key = undefined;
      if (--this.running === 0) this.storage.disable();
    }
  }
}
