import { onRedis } from '../back-ends.js';
import { verifyTask } from '../task-client.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: 'a task from its call to its result, on Redis',
  ...onRedis,
  verify: verifyTask,
} satisfies WorkloadDefinition;
