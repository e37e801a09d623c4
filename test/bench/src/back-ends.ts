import { randomBytes } from 'node:crypto';
import type { ModuleMetadata } from '@nestjs/common';
import { startRedis } from './redis-server.js';
import { servers } from './servers/index.js';
import type { WorkloadDefinition } from './workload.js';

/** What a back end adds to this library's app. */
export interface KitSetup {
  imports?: ModuleMetadata['imports'];
  options?: object;
}

export async function withRedis(): Promise<KitSetup> {
  const { McpRedisModule } = await import('nest-mcp-kit/redis');
  return {
    // A workload's servers share one Redis, and would otherwise take each other's tasks and notifications.
    imports: [McpRedisModule.forRoot({ url: process.env.REDIS_URL, keyPrefix: `bench-${process.pid}:` })],
    options: { secret: randomBytes(32).toString('hex') },
  };
}

function backgroundServers(kitSetup: () => Promise<KitSetup>) {
  const start = async (adapter: any) =>
    (await import('./servers/background.js')).start(adapter, await kitSetup());
  return Object.fromEntries(
    servers.filter(({ role }) => role === 'kit').map((spec) => [spec.id, () => start(spec.start[1])]),
  );
}

type BackEnd = Pick<WorkloadDefinition, 'servers' | 'setup'>;

/** The app of servers/background.ts, for a workload to spread into its definition. */
export const inProcess: BackEnd = { servers: backgroundServers(async () => ({})) };
export const onRedis: BackEnd = { servers: backgroundServers(withRedis), setup: startRedis };
