import { onRedis } from '../back-ends.js';
import { verifyTaskGet } from '../task-client.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: '`tasks/get` of a completed task, on Redis',
  ...onRedis,
  verify: verifyTaskGet,
} satisfies WorkloadDefinition;
