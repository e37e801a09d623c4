import { ok } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type {
  Claim,
  ClaimRequest,
  RequestStateStore,
  WriteRequest,
} from '../elicitation/store/request-state.store.js';
import { LONG_MS } from './contract-case.js';

const PATIENCE_MS = 4000;

/** One fresh record of a store, with a lease and a time to live that outlast a test unless it says otherwise. */
export class RecordProbe {
  private readonly id = randomUUID();

  constructor(readonly store: RequestStateStore) {}

  claim(holder: string, request: Partial<ClaimRequest> = {}): Promise<Claim> {
    return this.store.claim(this.id, { holder, leaseMs: LONG_MS, ttlMs: LONG_MS, ...request });
  }

  create(holder: string, request: Partial<ClaimRequest> = {}): Promise<Claim> {
    return this.claim(holder, { create: 'kept', ...request });
  }

  write(
    holder: string,
    fields: WriteRequest['fields'],
    request: Partial<WriteRequest> = {},
  ): Promise<boolean> {
    return this.store.write(this.id, { holder, fields, leaseMs: LONG_MS, ttlMs: LONG_MS, ...request });
  }

  abandon(holder: string): Promise<void> {
    return this.store.abandon(this.id, holder);
  }

  /** Claims until the record is no longer busy. */
  async claimWhenFree(holder: string, request: Partial<ClaimRequest> = {}): Promise<Claim> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const claim = await this.claim(holder, request);
      if (claim.status !== 'busy') return claim;
      ok(Date.now() < deadline, `The record is still busy after ${PATIENCE_MS} ms.`);
      await setTimeout(10);
    }
  }
}
