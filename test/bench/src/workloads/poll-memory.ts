import { inProcess } from '../back-ends.js';
import { verifyTaskGet } from '../task-client.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: '`tasks/get` of a completed task, in process',
  ...inProcess,
  verify: verifyTaskGet,
} satisfies WorkloadDefinition;
