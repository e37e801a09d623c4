import { AsyncLocalStorage } from 'node:async_hooks';
import { Injectable } from '@nestjs/common';
import type { Call } from './call.js';

export interface CallSource {
  current(): Call | undefined;
}

/** Tells injected contexts which call is running. Async-local storage slows every promise, so it is off until needed. */
@Injectable()
export class CallScope implements CallSource {
  private storage?: AsyncLocalStorage<Call>;
  private untrackedCalls = 0;

  enable(): void {
    this.storage ??= new AsyncLocalStorage();
  }

  async run<T>(call: Call, work: (call: Call) => Promise<T>): Promise<T> {
    const { storage } = this;
    if (!storage) this.untrackedCalls++;
    try {
      return await (storage ? storage.run(call, work, call) : work(call));
    } finally {
      if (!storage) this.untrackedCalls--;
      call.ended = true;
    }
  }

  current(): Call | undefined {
    this.enable();
    const call = this.storage?.getStore();
    // Answering "no call" could be wrong here, and would let an effect run unprotected.
    if (!call && this.untrackedCalls > 0) {
      throw new Error(
        'An MCP context was looked up at run time. Inject it through a constructor or a parameter.',
      );
    }
    return call;
  }
}
