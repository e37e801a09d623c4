import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import { unavailable } from '../protocol/unavailable.js';
import { Subscription } from './subscription.js';
import { Topics } from './topics.js';

/** The open subscriptions of one server: their caps, their keep-alives and their end. */
@Injectable()
export class Streams {
  private readonly open = new Set<Subscription>();
  private timer?: NodeJS.Timeout;
  private closing = false;
  private held = 0;

  constructor(
    private readonly config: McpConfig,
    private readonly topics: Topics,
  ) {}

  add(exchange: Exchange, meta?: JsonObject): Subscription {
    const { streams, heldBytes, keepAliveMs } = this.config.limits;
    if (this.closing) throw unavailable('This instance is shutting down. Send the request again.');
    if (this.open.size >= streams)
      throw unavailable(`This instance has its limit of ${streams} open streams. Try again later.`);
    const { messageBytes = 0 } = exchange;
    if (this.held + messageBytes > heldBytes)
      throw unavailable(
        `Open requests would pass this instance's limit of ${heldBytes} bytes. Try again later.`,
      );
    const subscription = new Subscription(exchange, this.topics, this.config.info.name, meta);
    this.open.add(subscription);
    this.held += messageBytes;
    this.timer ??= setInterval(() => this.tend(), keepAliveMs).unref();
    subscription.onClose(() => this.remove(subscription, messageBytes));
    return subscription;
  }

  closeAll(): void {
    this.closing = true;
    for (const subscription of this.open) subscription.close();
  }

  private remove(subscription: Subscription, messageBytes: number): void {
    this.open.delete(subscription);
    this.held -= messageBytes;
    if (this.open.size > 0) return;
    // The timer holds the async context, and so the request, of the stream that started it.
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** Guards ran when a stream opened, so it may not stay open for ever. */
  private tend(): void {
    const oldest = Date.now() - this.config.limits.streamMs;
    for (const subscription of this.open) {
      if (subscription.openedAt < oldest && subscription.exchange.transport === 'http') subscription.close();
      else subscription.exchange.keepAlive?.();
    }
  }
}
