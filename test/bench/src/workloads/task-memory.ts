import { inProcess } from '../back-ends.js';
import { verifyTask } from '../task-client.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: 'a task from its call to its result, in process',
  ...inProcess,
  verify: verifyTask,
} satisfies WorkloadDefinition;
