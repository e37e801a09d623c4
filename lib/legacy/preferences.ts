import { Injectable } from '@nestjs/common';
import type { LogLevel } from '../protocol/protocol.types.js';
import { Mailboxes } from './mailboxes.js';
import type { Session } from './session.js';

export interface SessionPreferences {
  logLevel?: LogLevel;
  uris?: string[];
  /** The open GET streams. Only the last one gets notifications. */
  streams?: string[];
}

/** From their last use. An open stream reads them more often than this. */
const KEEP_MS = 6 * 3_600_000;

/** What a client sets after `initialize`, and so cannot be in its session id. */
@Injectable()
export class Preferences {
  constructor(private readonly mailboxes: Mailboxes) {}

  read({ id }: Session): Promise<SessionPreferences> {
    return this.mailboxes.read(id, KEEP_MS);
  }

  update({ id }: Session, change: (current: SessionPreferences) => SessionPreferences): Promise<void> {
    return this.mailboxes.update(id, KEEP_MS, (current) => ({ ...change(current) }));
  }

  watch({ id }: Session, listener: () => void): () => void {
    return this.mailboxes.watch(id, listener);
  }
}
