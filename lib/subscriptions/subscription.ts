import type { Exchange } from '../execution/call/exchange.interface.js';
import { encodeNotification } from '../protocol/message.encoder.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import { unavailable } from '../protocol/unavailable.js';
import { isolated, type ListName, listTopic, resourceTopic, type Topics } from './topics.js';

/** One client's stream of notifications. */
export class Subscription {
  readonly closed: Promise<void>;
  readonly openedAt = Date.now();
  /** While another stream of the same client gets the notifications. */
  muted = false;
  private readonly cleanups = new Set<() => void>();
  /** What happened before the acknowledgement, which has to be sent first. */
  private early?: Set<string> = new Set();
  private open = true;

  /** `meta` goes into each notification. */
  constructor(
    readonly exchange: Exchange,
    private readonly topics: Topics,
    private readonly server: string,
    private readonly meta?: JsonObject,
  ) {
    this.closed = new Promise((resolve) => this.cleanups.add(resolve));
    exchange.onCancel(() => this.close());
  }

  get isOpen(): boolean {
    return this.open;
  }

  /** Calls back whenever the topic is published, until the stream closes or the returned function is called. */
  on(topic: string, listener: () => void): () => void {
    const stop = this.topics.on(topic, listener);
    this.onClose(stop);
    return () => {
      this.cleanups.delete(stop);
      stop();
    };
  }

  onClose(cleanup: () => void): void {
    if (this.open) this.cleanups.add(cleanup);
    else cleanup();
  }

  watchList(list: ListName): void {
    this.on(listTopic(this.server, list), () => this.notify(`notifications/${list}/list_changed`));
  }

  watchResource(uri: string): () => void {
    return this.on(resourceTopic(this.server, uri), () =>
      this.notify('notifications/resources/updated', { uri }),
    );
  }

  notify(method: string, params?: JsonObject): void {
    if (this.muted) return;
    const message = encodeNotification(method, { ...params, _meta: this.meta });
    if (!this.early) return this.send(message);
    // A repeat moves to the end, so that the last message is the latest state.
    this.early.delete(message);
    this.early.add(message);
  }

  start(acknowledged?: JsonObject): void {
    if (!this.open) throw unavailable('The stream was closed before it opened. Subscribe again.');
    const early = this.early ?? [];
    this.early = undefined;
    if (acknowledged)
      this.notify('notifications/subscriptions/acknowledged', { notifications: acknowledged });
    else this.exchange.keepAlive?.();
    for (const message of early) this.send(message);
  }

  close(): void {
    this.open = false;
    for (const cleanup of this.cleanups) {
      this.cleanups.delete(cleanup);
      isolated(cleanup);
    }
  }

  /** A reader that has fallen behind is cut off, so that it knows that it missed something. */
  private send(message: string): void {
    if (this.open && !this.exchange.send(message)) this.close();
  }
}
