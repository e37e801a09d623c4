import { Injectable } from '@nestjs/common';
import { drainExtensions } from './extensions/extensions.js';
import type { McpServer } from './mcp.server.js';

/** The servers of one app, by name. */
@Injectable()
export class McpServers {
  readonly all: McpServer[] = [];
  private draining?: Promise<void>;

  /** The name may be left out where the app has one server. */
  get(name?: string): McpServer {
    const [server, ...others] = this.all.filter(
      ({ config }) => name === undefined || config.info.name === name,
    );
    if (server && others.length === 0) return server;
    const names = this.all.map(({ config }) => config.info.name).join(', ');
    throw new Error(`Name one of this app's MCP servers with the "server" option: ${names}.`);
  }

  /** @internal All at once: Nest stops modules in turn, and a server would take requests after a shared extension has drained. */
  drain(): Promise<void> {
    return (this.draining ??= drainExtensions(
      [...new Set(this.all.flatMap(({ extensions }) => extensions.all))],
      Promise.all(this.all.map((server) => server.drainRequests())),
    ));
  }
}
