import { randomUUID } from 'node:crypto';
import type { Call } from '../../execution/call/call.js';
import { withinDeadline } from '../../execution/store-deadline.js';
import { McpError } from '../../protocol/mcp.error.js';
import { unavailable } from '../../protocol/unavailable.js';
import { digest } from '../../sealing/digest.js';
import { refuseNewerFormat } from '../../sealing/newer-format.js';
import type { Sealer } from '../../sealing/sealer.js';
import type { Claim, ClaimRequest, RequestStateStore } from '../store/request-state.store.js';

export type OpenedFields = Map<string, unknown>;

/** One attempt's access to a chain's record: sealed fields, under a lease that it keeps alive. */
export class ChainRecord {
  private readonly id: string;
  private readonly holder = randomUUID();
  private renewal?: NodeJS.Timeout;

  constructor(
    chain: string,
    private readonly ttlMs: number,
    private readonly call: Call,
    private readonly store: RequestStateStore,
    private readonly sealer: Sealer,
  ) {
    this.id = digest('record', chain);
  }

  get held(): boolean {
    return this.renewal !== undefined;
  }

  async claim(
    create: ClaimRequest['create'],
    mark?: [string, unknown],
  ): Promise<{ status: Claim['status']; fields: OpenedFields }> {
    const { id, holder, ttlMs } = this;
    const { leaseMs } = this.call.server.limits;
    const request = {
      holder,
      leaseMs,
      ttlMs,
      create,
      mark: mark && { field: mark[0], value: this.seal(...mark) },
    };
    try {
      const { status, fields } = await this.bounded(this.store.claim(id, request));
      const opened = new Map(Object.entries(fields).map(([field, text]) => [field, this.open(field, text)]));
      if (status === 'claimed')
        this.renewal = setInterval(() => void this.write({}).catch(() => {}), leaseMs / 3).unref();
      return { status, fields: opened };
    } catch (error) {
      // A claim that timed out may still arrive, and would pass for a crashed attempt.
      void this.abandon();
      throw error;
    }
  }

  /** `undefined` deletes a field. */
  write(fields: Record<string, unknown>): Promise<void> {
    return this.send(fields, this.call.server.limits.leaseMs, this.ttlMs);
  }

  /** The last write, which gives up the lease. */
  release(fields: Record<string, unknown>, keep = true): Promise<void> {
    this.stopRenewing();
    return this.send(fields, 0, keep ? this.ttlMs : 0);
  }

  /** If this fails, the lease runs out by itself. */
  async abandon(): Promise<void> {
    this.stopRenewing();
    await this.bounded(this.store.abandon(this.id, this.holder)).catch(() => {});
  }

  private async send(values: Record<string, unknown>, leaseMs: number, ttlMs: number): Promise<void> {
    const sealed = Object.entries(values).map(
      ([field, value]) => [field, value === undefined ? null : this.seal(field, value)] as const,
    );
    const request = { holder: this.holder, fields: Object.fromEntries(sealed), leaseMs, ttlMs };
    if (await this.bounded(this.store.write(this.id, request))) return;
    throw unavailable(
      'This attempt lost its hold on the call and was stopped. Send the same request again for the outcome.',
    );
  }

  private stopRenewing(): void {
    clearInterval(this.renewal);
    this.renewal = undefined;
  }

  private bounded<T>(operation: Promise<T>): Promise<T> {
    return withinDeadline(operation, this.call.server.limits.storeTimeoutMs, this.call);
  }

  private contextOf(field: string): string {
    return `record v1 ${this.id} ${field}`;
  }

  private seal(field: string, value: unknown): string {
    return this.sealer.seal(value, this.contextOf(field));
  }

  private open(field: string, text: string): unknown {
    const value = this.sealer.open(text, this.contextOf(field));
    if (value !== undefined) return value;
    refuseNewerFormat(text, 'The record of this call');
    throw McpError.invalidParams(
      'The record of this call was sealed with a secret that this instance lacks. Nothing was run.',
    );
  }
}
