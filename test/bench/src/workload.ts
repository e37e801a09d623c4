import { readdirSync } from 'node:fs';
import type { Server } from 'node:http';
import type { McpRequest } from './client.js';
import type { ServerProcess } from './server-process.js';

/** A request for wrk to replay, or a function that makes one whole call, such as one of several rounds. */
export type Traffic = McpRequest | (() => Promise<unknown>);

/** What a workload has started beside the servers. */
export interface Fixture {
  /** Added to each server's environment. */
  env: Record<string, string>;
  teardown(): Promise<unknown>;
}

/** The default export of a file in workloads/. */
export interface WorkloadDefinition {
  description: string;
  /** How many times less CPU we aim to use: on Fastify than the fastest peer, on Express than mcp-nest on Express. */
  targets?: { fastify: number; express: number };
  /** Runs the workload on these alone, by server id, each started this way in its own process. */
  servers?: Record<string, () => Promise<Server | undefined>>;
  /** Runs once, before the servers start. */
  setup?(): Promise<Fixture>;
  /** Checks the server's answers and throws on a wrong one. Runs before and after the timing. */
  verify(server: ServerProcess): Promise<Traffic>;
}

export type Workload = WorkloadDefinition & { name: string };

export const groups = {
  core: ['small', 'large', 'list', 'legacy'],
  wide: [
    'guarded',
    'bearer',
    'output',
    'invalid',
    'rules',
    'templates',
    'prompt',
    'filtered',
    'progress',
    'route',
    'stdio',
  ],
};

export const workloadNames = [
  ...new Set([
    ...Object.values(groups).flat(),
    ...readdirSync(new URL('workloads', import.meta.url)).map((file) => file.replace(/\.js$/, '')),
  ]),
];

export const loadWorkload = async (name: string): Promise<Workload> => ({
  name,
  ...(await import(`./workloads/${name}.js`)).default,
});
