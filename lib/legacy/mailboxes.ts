import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { type ClaimRequest, RequestStateStore } from '../elicitation/store/request-state.store.js';
import { withinDeadline } from '../execution/store-deadline.js';
import { unavailable } from '../protocol/unavailable.js';
import { digest } from '../sealing/digest.js';
import { refuseNewerFormat } from '../sealing/newer-format.js';
import { Sealer } from '../sealing/sealer.js';
import { Topics } from '../subscriptions/topics.js';

export type Contents = Record<string, unknown>;

const LEASE_MS = 1000;

const recordIdOf = (box: string): string => digest('mailbox', box);
const topicOf = (box: string): string => `mailbox:${box}`;
const contextOf = (box: string, field: string): string => `mailbox v1 ${box} ${field}`;

/** Lets one instance leave something for another: sealed fields in the store, and a nudge over the event bus. */
@Injectable()
export class Mailboxes {
  constructor(
    private readonly store: RequestStateStore,
    private readonly sealer: Sealer,
    private readonly topics: Topics,
    private readonly config: McpConfig,
  ) {}

  /** `keepMs` prolongs the mailbox's life. */
  async read(box: string, keepMs = 1): Promise<Contents> {
    // A claim with no lease is a read.
    const { fields } = await this.claim(box, { holder: randomUUID(), leaseMs: 0, ttlMs: keepMs });
    return this.open(box, fields);
  }

  /** Writes the fields that `change` gives for the present contents. */
  async update(box: string, ttlMs: number, change: (contents: Contents) => Contents): Promise<void> {
    const holder = randomUUID();
    for (const deadline = Date.now() + 2 * LEASE_MS; Date.now() < deadline; await setTimeout(5)) {
      const { status, fields } = await this.claim(box, {
        holder,
        leaseMs: LEASE_MS,
        ttlMs,
        create: 'evictable',
      });
      if (status !== 'claimed') continue;
      const changes = Object.entries(change(this.open(box, fields)));
      const sealed = Object.fromEntries(
        changes.map(([field, value]) => [field, this.sealer.seal(value, contextOf(box, field))]),
      );
      if (
        await this.bounded(this.store.write(recordIdOf(box), { holder, fields: sealed, leaseMs: 0, ttlMs }))
      ) {
        return this.topics.publish(topicOf(box));
      }
    }
    throw unavailable('The session is busy. Send the message again.');
  }

  /** The listener may also be called when nothing has changed. */
  watch(box: string, listener: () => void): () => void {
    return this.topics.on(topicOf(box), listener);
  }

  private claim(box: string, request: ClaimRequest): ReturnType<RequestStateStore['claim']> {
    return this.bounded(this.store.claim(recordIdOf(box), request));
  }

  private open(box: string, fields: Record<string, string>): Contents {
    for (const text of Object.values(fields)) refuseNewerFormat(text, 'The record of this session');
    return Object.fromEntries(
      Object.entries(fields).map(([field, text]) => [field, this.sealer.open(text, contextOf(box, field))]),
    );
  }

  private bounded<T>(operation: Promise<T>): Promise<T> {
    return withinDeadline(operation, this.config.limits.storeTimeoutMs);
  }
}
