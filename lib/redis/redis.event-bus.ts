import { type EventListener, McpEventBus } from '../subscriptions/mcp.event-bus.js';
import type { McpRedisConnection } from './mcp-redis.connection.js';
import type { RedisClient } from './mcp-redis.options.js';

/** Carries topics over one pub/sub channel. */
export class RedisEventBus extends McpEventBus {
  private readonly channel: string;
  private readonly listeners = new Set<EventListener>();
  private subscriber?: RedisClient;

  constructor(private readonly connection: McpRedisConnection) {
    super();
    this.channel = `${connection.keyPrefix}events:v1`;
  }

  async publish(topic: string): Promise<void> {
    await this.connection.client.publish(this.channel, topic);
  }

  subscribe(listener: EventListener): () => void {
    this.subscriber ??= this.listen();
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  private listen(): RedisClient {
    const subscriber = this.connection.duplicate({ autoResubscribe: false, lazyConnect: false });
    subscriber.on('message', (_channel: string, topic: string) => this.emit(topic));
    // What was published while the connection was down is gone, so listeners are told once it is back.
    subscriber.on(
      'ready',
      () =>
        void subscriber.subscribe(this.channel).then(
          () => this.emit(undefined),
          () => {},
        ),
    );
    return subscriber;
  }

  private emit(topic: string | undefined): void {
    for (const listener of this.listeners) listener(topic);
  }
}
