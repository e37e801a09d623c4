import { randomBytes } from 'node:crypto';
import { confirmingServers, verifyConfirmedCall } from '../confirmed-call.js';
import { startRedis } from '../redis-server.js';
import type { WorkloadDefinition } from '../workload.js';

async function withRedis() {
  const { McpRedisModule } = await import('nest-mcp-kit/redis');
  return {
    imports: [McpRedisModule.forRoot({ url: process.env.REDIS_URL })],
    options: { secret: randomBytes(32).toString('hex') },
  };
}

export default {
  description: 'a confirmed call of two rounds, on Redis',
  setup: startRedis,
  servers: confirmingServers(['kit', 'floor'], withRedis),
  verify: verifyConfirmedCall,
} satisfies WorkloadDefinition;
