import { withRedis } from '../back-ends.js';
import { confirmingServers, verifyConfirmedCall } from '../confirmed-call.js';
import { startRedis } from '../redis-server.js';
import type { WorkloadDefinition } from '../workload.js';

export default {
  description: 'a confirmed call of two rounds, on Redis',
  setup: startRedis,
  servers: confirmingServers(['kit', 'floor'], withRedis),
  verify: verifyConfirmedCall,
} satisfies WorkloadDefinition;
