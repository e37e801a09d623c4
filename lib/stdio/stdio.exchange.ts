import type { HostRequest } from '../config/mcp-options.interface.js';
import { Cancellable } from '../execution/call/cancellable.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { syntheticHttp } from '../execution/call/synthetic-http.js';
import { SESSION_HEADER } from '../legacy/session.js';
import type { StdioOutput } from './stdio.output.js';

/** What the requests of one connection share. */
export interface StdioChannel {
  readonly headers: HostRequest['headers'];
  readonly user?: object;
  readonly output: StdioOutput;
  /** The backlog past which notifications are no longer queued. */
  readonly maxBacklog: number;
}

/** One request on stdio. Guards see an HTTP request all the same, built from the configuration. */
export class StdioExchange extends Cancellable implements Exchange {
  readonly transport = 'stdio';
  readonly streams = true;
  readonly request: HostRequest;
  readonly response: unknown;
  /** Whether anything has gone out ahead of the response. */
  streamed = false;
  /** What `initialize` gave a 2025-era client. */
  session?: string;

  constructor(protected readonly channel: StdioChannel) {
    super();
    const { headers, user } = channel;
    // A copy, since guards add to the user.
    const copy =
      user && (Object.create(Reflect.getPrototypeOf(user), Object.getOwnPropertyDescriptors(user)) as object);
    ({ request: this.request, response: this.response } = syntheticHttp({ headers, user: copy }));
  }

  setHeader(name: string, value: string): void {
    if (name.toLowerCase() === SESSION_HEADER) this.session = value;
  }

  send(message: string): boolean {
    const { output, maxBacklog } = this.channel;
    if (this.cancelled || output.backlog > maxBacklog) {
      // A question to a 2025-era client is never dropped, and neither is its withdrawal.
      const { id, method } = JSON.parse(message) as { id?: unknown; method: string };
      const asks = id !== undefined && !this.cancelled;
      if (!asks && method !== 'notifications/cancelled') return false;
    }
    this.streamed = true;
    output.send(message);
    return true;
  }
}
