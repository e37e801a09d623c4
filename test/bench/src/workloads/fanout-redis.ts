import { verifyFanOut } from '../audience.js';
import { onRedis } from '../back-ends.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: 'one change announced to 1,000 streams, on Redis',
  ...onRedis,
  verify: verifyFanOut,
} satisfies WorkloadDefinition;
