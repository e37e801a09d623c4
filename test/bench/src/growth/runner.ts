import { withServer } from '../check.js';
import type { McpRequest } from '../client.js';
import { sample, warmUp } from '../load.js';
import type { Options } from '../options.js';
import type { ServerProcess } from '../server-process.js';
import type { ServerSpec } from '../servers/index.js';
import type { Workload } from '../workload.js';
import type { AppSize } from './app.js';

export const kitServers = ({ servers }: Options) => servers.filter(({ role }) => role === 'kit');

/** For what no adapter has a part in. Fastify comes first, and its low fixed cost hides the least. */
export const firstKitServer = (options: Options) => kitServers(options).slice(0, 1);

/** Lends a fresh process of app.ts. */
export function withApp<T>(spec: ServerSpec, size: AppSize, use: (server: ServerProcess) => Promise<T>) {
  const workload = {
    // A process finds its start function by this path from workloads/.
    name: '../growth/app',
    servers: {},
    setup: async () => ({ env: { APP_SIZE: JSON.stringify(size) }, teardown: async () => {} }),
  };
  return withServer(spec, workload as Workload, use);
}

/** Lends a process of each size, all running at once. */
export function withApps<T>(
  spec: ServerSpec,
  [size, ...others]: AppSize[],
  use: (servers: ServerProcess[]) => Promise<T>,
): Promise<T> {
  if (!size) return use([]);
  return withApp(spec, size, (server) => withApps(spec, others, (rest) => use([server, ...rest])));
}

export const middle = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median CPU µs of each request on its server. They take turns, so that a busy moment falls on all. */
export async function costs(loads: [ServerProcess, McpRequest][], { warmup, repeats, duration }: Options) {
  for (const [server, request] of loads) await warmUp(server, request, warmup);
  const samples = loads.map((): number[] => []);
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const [index, [server, request]] of loads.entries())
      samples[index].push((await sample(server, request, duration)).cpuMicros);
  }
  return samples.map(middle);
}
