import assert from 'node:assert/strict';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ServerProcess } from './server-process.js';

export interface McpRequest {
  headers: Record<string, string>;
  body: string;
  /** Default: `/mcp`. */
  path?: string;
}

export const requestId = 1_000_000_000;
export const clientInfo = { name: 'bench', version: '1.0.0' };

export const jsonRpc = (message: object, headers = {}): McpRequest => ({
  headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
  body: JSON.stringify({ jsonrpc: '2.0', id: requestId, ...message }),
});

export function modernRequest(method: string, params: Record<string, any> = {}, capabilities = {}) {
  const version = '2026-07-28';
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': version,
    'io.modelcontextprotocol/clientInfo': clientInfo,
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params._meta,
  };
  const name = params.name ?? params.uri ?? params.taskId;
  return jsonRpc(
    { method, params: { ...params, _meta } },
    { 'mcp-protocol-version': version, 'mcp-method': method, ...(name && { 'mcp-name': name }) },
  );
}

export const withHeaders = (request: McpRequest, headers: Record<string, string>): McpRequest => ({
  ...request,
  headers: { ...request.headers, ...headers },
});

/** Gives the response as soon as its headers are in. */
export function post(
  { port, agent }: ServerProcess,
  { headers, body, path = '/mcp' }: McpRequest,
  signal?: AbortSignal,
) {
  const options = { host: '127.0.0.1', port, path, method: 'POST', headers, agent, signal };
  return new Promise<IncomingMessage>((resolve, reject) =>
    httpRequest(options, resolve).on('error', reject).end(body),
  );
}

/** Sends one request and gives the answer's message. Of an event stream that is the last, after those in `earlier`. */
export async function send(server: ServerProcess, request: McpRequest) {
  const response = await post(server, request, AbortSignal.timeout(10_000));
  const payload = await text(response);
  const isStream = response.headers['content-type']?.startsWith('text/event-stream');
  const earlier = (isStream ? payload.match(/(?<=^data:).+/gm) : [payload || '{}']).map((json) =>
    JSON.parse(json),
  );
  const message = earlier.pop();
  return { status: response.statusCode, headers: response.headers, message, earlier };
}

/** Traffic for long answers, which wrk would hang up on. It reads each to its end, and checks its size. */
export const readWhole = (server: ServerProcess, request: McpRequest, leastBytes: number) => async () => {
  let bytes = 0;
  for await (const chunk of await post(server, request, AbortSignal.timeout(60_000))) bytes += chunk.length;
  assert.ok(bytes >= leastBytes, `an answer of ${bytes} bytes under load`);
};

export function resultOf({ status, message }: Awaited<ReturnType<typeof send>>) {
  if (status !== 200 || message.id !== requestId || !message.result || message.result.isError) {
    assert.fail(`HTTP ${status} ${JSON.stringify(message)}`);
  }
  return message.result;
}
