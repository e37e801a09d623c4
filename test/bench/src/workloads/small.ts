import { type CallCase, verifyCall } from '../verify-call.js';
import type { WorkloadDefinition } from '../workload.js';

export const smallCall: CallCase = {
  name: 'search_24',
  input: { text: 'blue kettle', status: 'paid', limit: 20, minTotal: 9.5, archived: false },
  output: { text: 'blue kettle', status: 'paid', found: 3 },
  violations: [
    { text: undefined },
    { text: '' },
    { text: 'x'.repeat(101) },
    { status: 'lost' },
    { limit: 0 },
    { limit: 101 },
    { limit: 1.5 },
    { minTotal: -1 },
    { archived: 'maybe' },
    { unknown: 1 },
  ],
};

export default {
  description: 'a call with a five-field DTO',
  targets: { fastify: 6, express: 3 },
  verify: (server) => verifyCall(server, smallCall),
} satisfies WorkloadDefinition;
