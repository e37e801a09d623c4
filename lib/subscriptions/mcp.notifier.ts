import { Injectable } from '@nestjs/common';
import { listTopic, resourceTopic, Topics } from './topics.js';

/** Announces changes to the subscribed clients of every instance. Its methods never reject. */
@Injectable()
export class McpNotifier {
  constructor(private readonly topics: Topics) {}

  resourceUpdated(uri: string): Promise<void> {
    return this.topics.publish(resourceTopic(uri));
  }

  toolsChanged(): Promise<void> {
    return this.topics.publish(listTopic('tools'));
  }

  resourcesChanged(): Promise<void> {
    return this.topics.publish(listTopic('resources'));
  }

  promptsChanged(): Promise<void> {
    return this.topics.publish(listTopic('prompts'));
  }
}
