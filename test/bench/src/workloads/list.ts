import assert from 'node:assert/strict';
import { listing } from '../catalogue/listing.js';
import { modernRequest, resultOf, send } from '../client.js';
import type { WorkloadDefinition } from '../workload.js';

// A server may say more than the listing, such as `$schema`.
function assertSays(actual: any, expected: any, path: string) {
  if (typeof expected !== 'object')
    return assert.equal(actual, expected, `${path} is ${actual}, not ${expected}`);
  for (const key of Object.keys(expected)) assertSays(actual?.[key], expected[key], `${path}.${key}`);
}

export function assertLists({ tools }: any, expected: typeof listing) {
  assert.equal(tools.length, expected.length, `listed ${tools.length} tools`);
  for (const tool of expected)
    assertSays(
      tools.find(({ name }) => name === tool.name),
      tool,
      tool.name,
    );
}

export default {
  description: '`tools/list` with 50 tools',
  targets: { fastify: 7, express: 12 },
  async verify(server) {
    const request = modernRequest('tools/list');
    assertLists(resultOf(await send(server, request)), listing);
    return request;
  },
} satisfies WorkloadDefinition;
