import { setTimeout } from 'node:timers/promises';
import type { HostRequest } from '../config/mcp-options.interface.js';
import { Cancellable } from '../execution/call/cancellable.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { SyntheticResponse } from '../execution/call/synthetic-http.js';
import { withNewScope } from '../execution/nest/request-scopes.js';
import { LOG_LEVELS } from '../protocol/protocol.constants.js';
import type { LogLevel } from '../protocol/protocol.types.js';

/** A log message is not worth holding a response for a store that is down. */
const LEVEL_WAIT_MS = 500;

interface Notification {
  method?: string;
  params: { level: LogLevel; progress: number };
}

/**
 * One request of a 2025-era client, across all the rounds that the server drives for it.
 * In this era a closed connection is no cancellation; only the notification is.
 */
export class LegacyExchange extends Cancellable implements Exchange {
  readonly transport;
  readonly guard;
  request: HostRequest;
  response: unknown;
  /** Messages on their way out. The response must wait for it. */
  outbox?: Promise<unknown>;
  private level?: Promise<LogLevel | undefined>;
  private lastProgress = -Infinity;

  constructor(
    readonly connection: Exchange,
    private readonly readLevel: () => Promise<LogLevel | undefined>,
  ) {
    super();
    this.transport = connection.transport;
    this.guard = connection.guard;
    this.request = connection.request;
    this.response = connection.response;
  }

  get streams(): boolean {
    return this.connection.streams;
  }

  /** As on a new request, scoped providers are built again. The headers have gone out, and guards may not set them. */
  nextRound(): void {
    this.request = withNewScope(this.connection.request);
    this.response = new SyntheticResponse();
  }

  /** The log level is looked up only when a handler logs, so messages queue behind that. */
  send(message: string): boolean {
    const { method, params } = JSON.parse(message) as Notification;
    if (method === 'notifications/progress') {
      // Each round reports from the start again.
      if (params.progress <= this.lastProgress) return true;
      this.lastProgress = params.progress;
    }
    const wanted = method === 'notifications/message' ? this.isLogged(params.level) : undefined;
    if (!wanted && !this.outbox) return !this.cancelled && this.connection.send(message);
    this.outbox = Promise.all([wanted ?? true, this.outbox]).then(
      ([send]) => send && !this.cancelled && this.connection.send(message),
    );
    return true;
  }

  private async isLogged(level: LogLevel): Promise<boolean> {
    this.level ??= Promise.race([
      this.readLevel().catch(() => undefined),
      setTimeout(LEVEL_WAIT_MS, undefined, { ref: false }),
    ]);
    const least = (await this.level) ?? 'info';
    return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(least);
  }
}
