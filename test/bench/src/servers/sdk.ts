import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import {
  localhostHostValidation,
  localhostOriginValidation,
  NodeStreamableHTTPServerTransport,
  toNodeHandler,
} from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer, Server } from '@modelcontextprotocol/server';
import type { Gate } from '../catalogue/confirmation.js';
import { listing } from '../catalogue/listing.js';
import { serverInfo, textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';

const toolsByName = new Map(zodTools.map((tool) => [tool.name, tool]));

// The SDK wants a server for each request. Whatever can be made once is made outside these factories.
const factories = {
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
  low(gate?: Gate) {
    const server = new Server(serverInfo, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: listing }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const { schema, run } = toolsByName.get(params.name);
      const { data, error } = schema.safeParse(params.arguments);
      if (error) return { ...textResult(error.issues), isError: true };
      return gate?.(data, context.mcpReq.inputResponses) ?? textResult(run(data));
    });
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

export async function start(level: keyof typeof factories, gate?: Gate) {
  const factory = () => factories[level](gate);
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

  const http = createServer((request, response) => {
    if (!guards.every((allows) => allows(request, response))) return;
    const serve = request.headers['mcp-method'] ? serveModern : serveLegacy;
    readJson(request)
      .then((body) => serve(request, response, body))
      .catch(() => response.destroy());
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return http;
}
