import { verifyCall } from '../verify-call.js';
import type { WorkloadDefinition } from '../workload.js';

const lines = Array.from({ length: 500 }, (_, index) => ({
  sku: `SKU-${1000 + index}`,
  quantity: 1 + (index % 5),
  price: 2.5,
}));
const lineViolations = [
  { sku: 'kettle' },
  { quantity: 0 },
  { quantity: 1001 },
  { price: -1 },
  { unknown: 1 },
];

export default {
  description: 'an order of 500 nested lines',
  targets: { fastify: 2.5, express: 3 },
  verify: (server) =>
    verifyCall(server, {
      name: 'place_order',
      input: { customer: 'c-1042', lines },
      output: { customer: 'c-1042', lines: 500, total: 3750 },
      violations: [
        { customer: '' },
        { lines: [] },
        ...lineViolations.map((change) => ({ lines: lines.with(-1, { ...lines.at(-1), ...change }) })),
      ],
    }),
} satisfies WorkloadDefinition;
