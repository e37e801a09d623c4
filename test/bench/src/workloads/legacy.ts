import assert from 'node:assert/strict';
import { clientInfo, jsonRpc, resultOf, send } from '../client.js';
import type { ServerProcess } from '../server-process.js';
import { verifyCall } from '../verify-call.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

const protocolVersion = '2025-11-25';
const versionHeader = { 'mcp-protocol-version': protocolVersion };

async function initialize(server: ServerProcess) {
  const answer = await send(
    server,
    jsonRpc({ method: 'initialize', params: { protocolVersion, capabilities: {}, clientInfo } }),
  );
  assert.equal(resultOf(answer).protocolVersion, protocolVersion, `does not speak ${protocolVersion}`);
  const session = answer.headers['mcp-session-id'];
  const headers = { ...versionHeader, ...(session && { 'mcp-session-id': session }) };
  await send(server, jsonRpc({ id: undefined, method: 'notifications/initialized' }, headers));
  return headers;
}

export default {
  description: `the small call from a ${protocolVersion} client`,
  targets: { fastify: 5, express: 2.5 },
  async verify(server) {
    const headers = server.spec.role === 'floor' ? versionHeader : await initialize(server);
    return verifyCall(server, smallCall, (params) => jsonRpc({ method: 'tools/call', params }, headers));
  },
} satisfies WorkloadDefinition;
