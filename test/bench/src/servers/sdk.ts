import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import {
  localhostHostValidation,
  localhostOriginValidation,
  NodeStreamableHTTPServerTransport,
  toNodeHandler,
} from '@modelcontextprotocol/node';
import {
  type AuthInfo,
  createMcpHandler,
  McpServer,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { ZodType } from 'zod';
import type { Gate } from '../catalogue/confirmation.js';
import { listing } from '../catalogue/listing.js';
import { serverInfo, textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';

/** What a workload adds to the low-level server. */
export interface SdkApp {
  tools?: Record<string, { schema: ZodType; call(input: any, context: ServerContext): object }>;
  handlers?: Record<string, (request: any, context: ServerContext) => any>;
  capabilities?: object;
  /** Throws to refuse the request with a 401. */
  authenticate?(request: IncomingMessage): AuthInfo | Promise<AuthInfo>;
}

const toolsByName = new Map(zodTools.map((tool) => [tool.name, tool]));

// The SDK wants a server for each request. Whatever can be made once is made outside these factories.
export const factories = {
  high(gate?: Gate) {
    const server = new McpServer(serverInfo);
    for (const { name, description, schema, run } of zodTools) {
      server.registerTool(
        name,
        { description, inputSchema: schema },
        (input, context) => gate?.(input, context.mcpReq.inputResponses) ?? textResult(run(input)),
      );
    }
    return server;
  },
  low(gate?: Gate, { tools, handlers = {}, capabilities }: SdkApp = {}) {
    const server = new Server(serverInfo, { capabilities: { tools: {}, ...capabilities } });
    server.setRequestHandler('tools/list', () => ({ tools: listing }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const { schema, run, call }: any = tools?.[params.name] ?? toolsByName.get(params.name);
      const { data, error } = schema.safeParse(params.arguments);
      if (error) return { ...textResult(error.issues), isError: true };
      return call?.(data, context) ?? gate?.(data, context.mcpReq.inputResponses) ?? textResult(run(data));
    });
    for (const method in handlers) server.setRequestHandler(method as any, handlers[method]);
    return server;
  },
};

// Handing the SDK a parsed body spares it a trip through web streams.
async function readJson(request: IncomingMessage) {
  const chunks: Buffer[] = [];
  await once(
    request.on('data', (chunk) => chunks.push(chunk)),
    'end',
  );
  return JSON.parse(Buffer.concat(chunks).toString());
}

export async function start(level: keyof typeof factories, gate?: Gate, app: SdkApp = {}) {
  const factory = () => factories[level](gate, app);
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const serveModern = toNodeHandler(createMcpHandler(factory, { legacy: 'reject' }));

  // The handler's own fallback answers with SSE, which costs more than this JSON transport.
  async function serveLegacy(request, response, body) {
    const server = factory();
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    response.once('close', () => void server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, body);
  }

  const http = createServer(async (request, response) => {
    if (!guards.every((allows) => allows(request, response))) return;
    try {
      if (app.authenticate) Object.assign(request, { auth: await app.authenticate(request) });
    } catch {
      return response.writeHead(401).end();
    }
    const serve = request.headers['mcp-method'] ? serveModern : serveLegacy;
    readJson(request)
      .then((body) => serve(request, response, body))
      .catch(() => response.destroy());
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return http;
}
