import 'reflect-metadata';
import type { Server } from 'node:http';
import type { ModuleMetadata } from '@nestjs/common';
import { start as startKit } from './servers/kit.js';
import { type McpNestApp, start as startMcpNest } from './servers/mcp-nest.js';
import { type Adapter, createApp, listen } from './servers/nest.js';
import { type SdkApp, start as startSdk } from './servers/sdk.js';
import type { WorkloadDefinition } from './workload.js';

/** What each kind of server has besides the 50 tools. A floor has only what is given here. */
export interface Apps {
  kit: ModuleMetadata & { options?: object };
  mcpNest?: McpNestApp;
  sdk?: SdkApp;
  floor: ModuleMetadata;
}

export const twiceAsFast = { fastify: 2, express: 2 };

const onAdapters = (kind: string, start: (adapter: Adapter) => Promise<Server>) => ({
  [`${kind}-fastify`]: () => start('fastify'),
  [`${kind}-express`]: () => start('express'),
});

/** The servers and targets of a wide workload, for it to spread into its definition. */
export const compare = ({
  kit,
  mcpNest,
  sdk,
  floor,
}: Apps): Pick<WorkloadDefinition, 'servers' | 'targets'> => ({
  targets: (mcpNest || sdk) && twiceAsFast,
  servers: {
    ...onAdapters('kit', (adapter) => startKit(adapter, kit, kit.options)),
    ...(mcpNest && onAdapters('mcp-nest', (adapter) => startMcpNest(adapter, undefined, mcpNest))),
    ...(sdk && { 'sdk-low': () => startSdk('low', undefined, sdk) }),
    ...onAdapters('floor', async (adapter) => listen(await createApp(adapter, floor))),
  },
});
