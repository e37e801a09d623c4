import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type { Cluster, Redis, RedisOptions } from 'ioredis';
import { type EventListener, McpEventBus } from '../subscriptions/mcp.event-bus.js';
import type { McpRedisConnection } from './mcp-redis.connection.js';
import { describeRedisError } from './redis-error.js';

/** Sent after publishes were lost. */
const ANY_TOPIC = '*';
/** Tests the connection, and means nothing. */
const NO_TOPIC = '';

const RETRY_MS = 250;
const PUBLISH_TIMEOUT_MS = 2000;
const PING_MS = 3000;

// The bus reconnects by itself, since it has to know of every gap.
const SUBSCRIBER_OPTIONS = {
  lazyConnect: false,
  retryStrategy: null,
  socketTimeout: PING_MS,
  disconnectTimeout: 0,
} satisfies RedisOptions;

/** Carries topics over one pub/sub channel. */
export class RedisEventBus extends McpEventBus {
  private readonly logger = new Logger('McpRedis');
  private readonly channel: string;
  private readonly listeners = new Set<EventListener>();
  private subscriber?: Redis;
  private timer?: NodeJS.Timeout;
  private publishing = true;
  private refusalReported = false;

  constructor(private readonly connection: McpRedisConnection) {
    super();
    this.channel = `${connection.keyPrefix}events:v1`;
  }

  /** During an outage nothing is queued: this instance is told at once, and the others when it is over. */
  async publish(topic: string): Promise<void> {
    if (this.publishing && (await this.send(topic))) return;
    if (topic !== ANY_TOPIC) this.emit(topic);
    if (this.publishing) void this.catchUp();
  }

  subscribe(listener: EventListener): () => void {
    if (this.listeners.size === 0) this.listen();
    this.listeners.add(listener);
    return () => {
      if (this.listeners.delete(listener) && this.listeners.size === 0) this.hangUp();
    };
  }

  private send(topic: string): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, PUBLISH_TIMEOUT_MS, false);
      void this.deliver(topic).then((sent) => {
        clearTimeout(timer);
        resolve(sent);
      });
    });
  }

  private deliver(topic: string): Promise<boolean> {
    return this.connection.client.publish(this.channel, topic).then(
      () => true,
      (error: unknown) => {
        this.reportRefusal(error);
        return false;
      },
    );
  }

  private async catchUp(): Promise<void> {
    this.publishing = false;
    do {
      await sleep(RETRY_MS, undefined, { ref: false });
      if (this.connection.client.status === 'end') return void (this.publishing = true);
    } while (!(await this.deliver(NO_TOPIC)));
    this.publishing = true;
    await this.publish(ANY_TOPIC);
  }

  private listen(): void {
    const subscriber = (this.subscriber = this.pickServer()?.duplicate(SUBSCRIBER_OPTIONS));
    if (!subscriber) return this.listenLater();
    const hangUp = (error: unknown): void => {
      this.reportRefusal(error);
      subscriber.disconnect();
    };
    subscriber.on('error', (error) => this.reportRefusal(error));
    subscriber.on('message', (_channel: string, topic: string) => {
      if (topic !== NO_TOPIC) this.emit(topic === ANY_TOPIC ? undefined : topic);
    });
    // What was published before this point is gone, so listeners are told.
    subscriber.once(
      'ready',
      () => void subscriber.subscribe(this.channel).then(() => this.emit(undefined), hangUp),
    );
    subscriber.once('end', () => {
      if (this.subscriber === subscriber) this.listenLater();
    });
    // A connection that only reads cannot tell silence from a peer that has vanished.
    this.timer = setInterval(() => {
      if (subscriber.status === 'ready') subscriber.ping().catch(hangUp);
    }, PING_MS).unref();
  }

  private listenLater(): void {
    this.hangUp();
    this.timer = setTimeout(() => this.listen(), RETRY_MS).unref();
  }

  private hangUp(): void {
    const { subscriber } = this;
    this.subscriber = undefined;
    clearTimeout(this.timer);
    if (subscriber?.status !== 'end') subscriber?.disconnect();
  }

  /** Every node of a Cluster gets every message. Its client's own subscriber would hide a reconnection. */
  private pickServer(): Redis | undefined {
    const { client } = this.connection;
    if (!client.isCluster) return client as Redis;
    if (client.status === 'wait') client.connect().catch(() => {});
    const nodes = (client as Cluster).nodes();
    return nodes[Math.floor(Math.random() * nodes.length)];
  }

  /** An outage is logged by the shared connection, which knows nothing of an ACL that lacks the channel. */
  private reportRefusal(error: unknown): void {
    const cause = describeRedisError(error);
    if (this.refusalReported || !cause.startsWith('NOPERM')) return;
    this.refusalReported = true;
    this.logger.error(`Other instances get no notifications. Allow the channel ${this.channel}: ${cause}`);
  }

  private emit(topic: string | undefined): void {
    for (const listener of this.listeners) listener(topic);
  }
}
