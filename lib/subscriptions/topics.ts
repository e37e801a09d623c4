import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { DEFAULT_LIMITS } from '../config/limits.js';
import { conceal } from '../execution/failures.js';
import { withinDeadline } from '../execution/store-deadline.js';
import { digest } from '../sealing/digest.js';
import { McpEventBus } from './mcp.event-bus.js';

export const LISTS = ['tools', 'resources', 'prompts'] as const;
export type ListName = (typeof LISTS)[number];

export const listTopic = (server: string, list: ListName): string => `list:${list}:${digest(server)}`;
/** Hashed, since a URI may hold users' data. */
export const resourceTopic = (server: string, uri: string): string => `resource:${digest(server, uri)}`;

/** One listener's fault is logged, and reaches neither the others nor the publisher. */
export function isolated(callback: () => void): void {
  try {
    callback();
  } catch (error) {
    conceal(error, undefined);
  }
}

/** Shares one subscription to the event bus among all that wait for a topic in this process. */
@Injectable()
export class Topics implements OnModuleInit, OnApplicationShutdown {
  private readonly listeners = new Map<string, Set<() => void>>();
  private unsubscribe?: () => void;

  constructor(private readonly bus: McpEventBus) {}

  onModuleInit(): void {
    this.unsubscribe = this.bus.subscribe((topic) => {
      for (const name of topic === undefined ? [...this.listeners.keys()] : [topic]) this.deliver(name);
    });
  }

  onApplicationShutdown(): void {
    this.unsubscribe?.();
  }

  /** Returns the function that stops listening. */
  on(topic: string, listener: () => void): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.listeners.delete(topic);
    };
  }

  /** Never rejects: the change has happened, and at least this instance is told. */
  async publish(topic: string): Promise<void> {
    const publish = async (): Promise<void> => this.bus.publish(topic);
    await withinDeadline(publish(), DEFAULT_LIMITS.storeTimeoutMs).catch(() => this.deliver(topic));
  }

  private deliver(topic: string): void {
    for (const listener of [...(this.listeners.get(topic) ?? [])]) isolated(listener);
  }
}
