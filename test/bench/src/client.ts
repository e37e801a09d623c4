import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ServerProcess } from './server-process.js';

export interface McpRequest {
  headers: Record<string, string>;
  body: string;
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
  const name = params.name ?? params.uri;
  return jsonRpc(
    { method, params: { ...params, _meta } },
    { 'mcp-protocol-version': version, 'mcp-method': method, ...(name && { 'mcp-name': name }) },
  );
}

/** Sends one request and gives the last message of the answer, be it JSON or an event stream. */
export async function send({ port, agent }: ServerProcess, { headers, body }: McpRequest) {
  const options = {
    host: '127.0.0.1',
    port,
    path: '/mcp',
    method: 'POST',
    headers,
    agent,
    signal: AbortSignal.timeout(10_000),
  };
  const [response] = await once(httpRequest(options).end(body), 'response');
  const payload = await text(response);
  const isStream = response.headers['content-type']?.startsWith('text/event-stream');
  const json = isStream ? payload.match(/(?<=^data:).+/gm).at(-1) : payload;
  return { status: response.statusCode, headers: response.headers, message: json ? JSON.parse(json) : {} };
}

export function resultOf({ status, message }: Awaited<ReturnType<typeof send>>) {
  if (status !== 200 || message.id !== requestId || !message.result || message.result.isError) {
    assert.fail(`HTTP ${status} ${JSON.stringify(message)}`);
  }
  return message.result;
}
