import { verifyFanOut } from '../audience.js';
import { inProcess } from '../back-ends.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: 'one change announced to 1,000 streams, in process',
  ...inProcess,
  verify: verifyFanOut,
} satisfies WorkloadDefinition;
