import assert from 'node:assert/strict';
import { modernRequest, send } from '../client.js';
import { callTool, floorOf } from '../servers/floor.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

const { name, input } = smallCall;
const faults = { status: 'payed', limit: 500, min_total: 10 };

export default {
  description: 'the small call with a wrong enum value, a number out of range and an unknown key',
  ...compare({ kit: {}, mcpNest: {}, sdk: {}, floor: floorOf(callTool) }),
  async verify(server) {
    const request = modernRequest('tools/call', { name, arguments: { ...input, ...faults } });
    const { result } = (await send(server, request)).message;
    const { text } = result.content[0];
    if (server.spec.role === 'floor') assert.equal(JSON.parse(text).status, faults.status);
    else
      assert.ok(
        result.isError && Object.keys(faults).every((key) => text.includes(key)),
        `not every fault is named in ${text}`,
      );
    return request;
  },
} satisfies WorkloadDefinition;
