import type { Server } from 'node:http';
import type { INestApplication } from '@nestjs/common';
import { McpServers } from '../server/mcp-servers.js';
import { Endpoint } from './endpoint.js';
import { McpTestClient } from './mcp-test.client.js';
import type { McpTestClientOptions } from './test-client.types.js';

/** A compiled `TestingModule`, named by its shape since `@nestjs/testing` is no dependency. */
interface CompiledModule {
  createNestApplication(): INestApplication;
}

/** A second app made from one module would initialise its providers again. */
const appsByModule = new WeakMap<CompiledModule, INestApplication>();

function appOf(module: CompiledModule): INestApplication {
  if (!appsByModule.has(module)) appsByModule.set(module, module.createNestApplication());
  return appsByModule.get(module) as INestApplication;
}

function serversOf(app: INestApplication): McpServers {
  try {
    return app.get(McpServers);
  } catch (cause) {
    throw new Error('This app serves no MCP. Import McpModule.forRoot() in the testing module.', { cause });
  }
}

/** A client that calls the app over HTTP on loopback. It initialises the app, which need not listen. */
export async function createMcpTestClient(
  source: INestApplication | CompiledModule,
  options: McpTestClientOptions = {},
): Promise<McpTestClient> {
  const app = 'createNestApplication' in source ? appOf(source) : source;
  const servers = serversOf(app);
  await app.init();
  // Fastify loads its routes only now.
  await (app.getHttpAdapter().getInstance() as { ready?(): PromiseLike<unknown> }).ready?.();
  const http = app.getHttpServer() as Server;
  const endpoints = new Map(servers.all.map((server) => [server, new Endpoint(http, server)]));
  return new McpTestClient((name) => endpoints.get(servers.get(name)) as Endpoint, options);
}
