import type { HostRequest } from '../config/mcp-options.interface.js';
import type { Exchange } from '../execution/exchange.interface.js';
import { syntheticHttp } from '../execution/synthetic-http.js';

/** What the requests of one connection share. */
export interface StdioChannel {
  readonly headers: HostRequest['headers'];
  readonly user?: object;
  /** False if the reader is too far behind. */
  notify(message: string): boolean;
}

/** One request on stdio. Guards see an HTTP request all the same, built from the configuration. */
export class StdioExchange implements Exchange {
  readonly transport = 'stdio';
  readonly streams = true;
  readonly request: HostRequest;
  readonly response: unknown;
  cancelled = false;
  private listeners?: (() => void)[];

  constructor(private readonly channel: StdioChannel) {
    const { headers, user } = channel;
    // A copy, since guards add to the user.
    const copy =
      user && (Object.create(Reflect.getPrototypeOf(user), Object.getOwnPropertyDescriptors(user)) as object);
    ({ request: this.request, response: this.response } = syntheticHttp({ headers, user: copy }));
  }

  /** The connection stands in for a client that would send the header back. */
  setHeader(name: string, value: string): void {
    this.channel.headers[name.toLowerCase()] = value;
  }

  send(message: string): boolean {
    return !this.cancelled && this.channel.notify(message);
  }

  onCancel(listener: () => void): void {
    if (this.cancelled) listener();
    else (this.listeners ??= []).push(listener);
  }

  cancel(): void {
    this.cancelled = true;
    for (const listener of this.listeners?.splice(0) ?? []) listener();
  }
}
