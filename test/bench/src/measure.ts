import { availableParallelism } from 'node:os';
import { type Sample, sample, warmUp } from './load.js';
import type { Options } from './options.js';
import { saveProfile } from './report/profile.js';
import { ServerProcess } from './server-process.js';
import type { ServerSpec } from './servers/index.js';
import type { Traffic, Workload } from './workload.js';

/** One server on one workload: its samples, or why it has none. */
export interface Measurement {
  spec: ServerSpec;
  samples: Sample[];
  failure?: string;
}

export interface WorkloadResult {
  workload: Workload;
  measurements: Measurement[];
}

type Contender = Measurement & { server?: ServerProcess; traffic?: Traffic };

const takesPart = (spec: ServerSpec, workload: Workload) =>
  workload.servers ? spec.id in workload.servers : (spec.workloads?.includes(workload.name) ?? true);

/** Runs a step on each contender in turn. One that fails drops out, and its samples with it. */
async function inTurn(contenders: Iterable<Contender>, step: (contender: Contender) => Promise<unknown>) {
  for (const contender of contenders) {
    if (contender.failure) continue;
    try {
      await step(contender);
    } catch (error) {
      contender.failure = error.message.split('\n')[0].slice(0, 200);
      contender.samples = [];
    }
  }
}

/** The same, on all cores at once, for steps that are not timed. */
function onAllCores(contenders: Contender[], step: (contender: Contender) => Promise<unknown>) {
  const queue = contenders.values();
  return Promise.all(Array.from({ length: availableParallelism() }, () => inTurn(queue, step)));
}

export async function measure(workload: Workload, options: Options): Promise<WorkloadResult> {
  const contenders: Contender[] = options.servers
    .filter((spec) => takesPart(spec, workload))
    .map((spec) => ({ spec, samples: [] }));
  const fixture = await workload.setup?.();
  try {
    await onAllCores(contenders, async (contender) => {
      const server = (contender.server = new ServerProcess(contender.spec, workload, fixture?.env));
      await server.ready();
      contender.traffic = await workload.verify(server);
      await warmUp(server, contender.traffic, options.warmup);
    });
    for (let repeat = 0; repeat < options.repeats; repeat++) {
      await inTurn(contenders, async ({ server, traffic, samples }) =>
        samples.push(await sample(server, traffic, options.duration)),
      );
    }
    await inTurn(contenders, ({ server }) => workload.verify(server));
    if (options.profile) {
      await inTurn(contenders, async ({ server, traffic, spec }) => {
        await server.ask('startProfile');
        await sample(server, traffic, options.duration * options.repeats);
        saveProfile(`${spec.id}-${workload.name}`, await server.ask('stopProfile'));
      });
    }
  } finally {
    await Promise.all(contenders.map(({ server }) => server?.stop()));
    await fixture?.teardown();
  }
  return { workload, measurements: contenders };
}
