import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { httpPathOf, McpServers } from '../extension/index.js';
import type { ProtectedResource } from './protected-resource.js';
import { ProtectedResources } from './protected-resources.js';

const routed = (url: string): string => url.replace(/\/?(\?.*)?$/, '').toLowerCase();

/** Adds the challenge to a 401 that the app's middleware or guard writes itself. Without it a client cannot sign in. */
@Injectable()
export class ChallengeMiddleware implements OnModuleInit {
  private readonly byPath = new Map<string, ProtectedResource | undefined>();

  constructor(
    private readonly resources: ProtectedResources,
    private readonly servers: McpServers,
    host: HttpAdapterHost,
  ) {
    // Ahead of the app's own middleware.
    host.init$.subscribe(() => void host.httpAdapter?.use(this.watch.bind(this)));
  }

  onModuleInit(): void {
    for (const server of this.servers.all)
      this.byPath.set(routed(httpPathOf(server)), this.resources.of(server.config));
  }

  private watch({ url = '', headers }: IncomingMessage, response: ServerResponse, next: () => void): void {
    const resource = this.byPath.get(routed(url));
    if (!resource) return next();
    const writeHead = response.writeHead.bind(response) as (...args: unknown[]) => ServerResponse;
    response.writeHead = (status: number, ...rest: unknown[]) => {
      if (status === 401 && !String(response.getHeader('WWW-Authenticate')).includes('resource_metadata=')) {
        const error = headers.authorization ? 'invalid_token' : undefined;
        response.setHeader('WWW-Authenticate', resource.challenge({ error }));
      }
      return writeHead(status, ...rest);
    };
    next();
  }
}
