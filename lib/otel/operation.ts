import type { IncomingMessage } from 'node:http';
import type { Attributes } from '@opentelemetry/api';
import { type Call, type CredentialFilter, digest, type McpServer } from '../extension/index.js';

const OTHER = '_OTHER';
const PROTOCOL_METHODS = new Set([
  'server/discover',
  'tools/list',
  'tools/call',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'prompts/list',
  'prompts/get',
  'completion/complete',
  'subscriptions/listen',
  'tasks/get',
  'tasks/update',
  'tasks/cancel',
  'initialize',
  'ping',
  'logging/setLevel',
  'resources/subscribe',
  'resources/unsubscribe',
  'notifications/cancelled',
  // A 2025-era client's answer to a question.
  'response',
]);
const TARGETS = new Map<string, { list: 'tools' | 'prompts'; attribute: string }>([
  ['tools/call', { list: 'tools', attribute: 'gen_ai.tool.name' }],
  ['prompts/get', { list: 'prompts', attribute: 'gen_ai.prompt.name' }],
]);

type NodeRequest = Partial<IncomingMessage> & { raw?: IncomingMessage; ip?: string };

/** A span's name, and the attributes that also go on the histogram. No client can give these a value of its own. */
export function operationOf(
  call: Call,
  { catalog, config }: McpServer,
): { name: string; attributes: Attributes } {
  const { method: requested, params, meta, exchange } = call;
  const method = PROTOCOL_METHODS.has(requested) || call.entry ? requested : OTHER;
  const attributes: Attributes = { 'mcp.method.name': method };
  if (config.supportedVersions.includes(meta.protocolVersion))
    attributes['mcp.protocol.version'] = meta.protocolVersion;
  if (method === 'tools/call') attributes['gen_ai.operation.name'] = 'execute_tool';
  if (exchange.transport === 'stdio') attributes['network.transport'] = 'pipe';
  if (exchange.transport === 'http') {
    const request = exchange.request as NodeRequest;
    attributes['network.transport'] = 'tcp';
    attributes['network.protocol.name'] = 'http';
    attributes['network.protocol.version'] = (request.raw ?? request).httpVersion?.replace('2.0', '2');
  }

  const target = TARGETS.get(method);
  const entry = target && typeof params.name === 'string' && catalog.find(target.list, params.name);
  if (!entry) return { name: method, attributes };
  attributes[target.attribute] = entry.key;
  return { name: `${method} ${entry.key}`, attributes };
}

/** What a client chooses, which only a span may carry. */
export function detailsOf({ id, method, params, exchange }: Call, filter: CredentialFilter): Attributes {
  if (exchange.transport === 'background') return {};
  const details: Attributes = {};
  const set = (attribute: string, value: unknown): void => {
    if (typeof value === 'string') details[attribute] = filter.label(value);
  };
  const request = exchange.request as NodeRequest;
  const session = exchange.request.headers['mcp-session-id'];
  const target = TARGETS.get(method);
  if (!method.startsWith('notifications/')) set('jsonrpc.request.id', String(id));
  if (!PROTOCOL_METHODS.has(method)) set('rpc.method_original', method);
  if (target) set(target.attribute, params.name);
  if (method.startsWith('resources/')) set('mcp.resource.uri', params.uri);
  // The id itself is sealed state that a client presents, and does not belong in a trace.
  if (session) set('mcp.session.id', digest('session', session));
  if (exchange.transport === 'http') {
    set('client.address', request.ip);
    // Behind a proxy, the socket's port is not the client's.
    if (request.ip === request.socket?.remoteAddress) details['client.port'] = request.socket?.remotePort;
  }
  return details;
}
