import { Injectable } from '@nestjs/common';
import { listTopic, resourceTopic, Topics } from '../subscriptions/topics.js';
import { McpServers } from './mcp-servers.js';

export interface NotifyOptions {
  /** The name of the server whose clients are told. Default: every server of the app. */
  server?: string;
}

/** Announces changes to the subscribed clients of every instance. It rejects only for an unknown `server`. */
@Injectable()
export class McpNotifier {
  constructor(
    private readonly topics: Topics,
    private readonly servers: McpServers,
  ) {}

  resourceUpdated(uri: string, options?: NotifyOptions): Promise<void> {
    return this.publish((server) => resourceTopic(server, uri), options);
  }

  toolsChanged(options?: NotifyOptions): Promise<void> {
    return this.publish((server) => listTopic(server, 'tools'), options);
  }

  resourcesChanged(options?: NotifyOptions): Promise<void> {
    return this.publish((server) => listTopic(server, 'resources'), options);
  }

  promptsChanged(options?: NotifyOptions): Promise<void> {
    return this.publish((server) => listTopic(server, 'prompts'), options);
  }

  private async publish(topicOf: (server: string) => string, { server }: NotifyOptions = {}): Promise<void> {
    const servers = server === undefined ? this.servers.all : [this.servers.get(server)];
    await Promise.all(servers.map(({ config }) => this.topics.publish(topicOf(config.info.name))));
  }
}
