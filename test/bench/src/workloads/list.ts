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

export default {
  description: '`tools/list` with 50 tools',
  targets: { fastify: 7, express: 12 },
  async verify(server) {
    const request = modernRequest('tools/list');
    const { tools } = resultOf(await send(server, request));
    assert.equal(tools.length, listing.length, `listed ${tools.length} tools`);
    for (const tool of listing)
      assertSays(
        tools.find(({ name }) => name === tool.name),
        tool,
        tool.name,
      );
    return request;
  },
} satisfies WorkloadDefinition;
