import { confirmingServers, verifyConfirmedCall } from '../confirmed-call.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: 'a confirmed call of two rounds, on the in-memory store',
  servers: confirmingServers(['kit', 'peer', 'floor']),
  verify: verifyConfirmedCall,
} satisfies WorkloadDefinition;
