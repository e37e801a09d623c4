/** Gets a topic, or `undefined` after an outage in which any number of them may have been missed. */
export type EventListener = (topic: string | undefined) => void;

/**
 * Tells every instance, this one included, that something has changed. An event is a topic and nothing else:
 * whoever cares reads the new state. Provide this class in any module to replace the default.
 */
export abstract class McpEventBus {
  abstract publish(topic: string): Promise<void>;

  /** Returns the function that unsubscribes. */
  abstract subscribe(listener: EventListener): () => void;
}

export class MemoryEventBus extends McpEventBus {
  private readonly listeners = new Set<EventListener>();

  publish(topic: string): Promise<void> {
    for (const listener of this.listeners) listener(topic);
    return Promise.resolve();
  }

  subscribe(listener: EventListener): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}
