import { againstTarget, type CheckDefinition, withServer } from '../check.js';
import { kitServers } from '../growth/runner.js';
import { sample, warmUp } from '../load.js';
import type { Options } from '../options.js';
import { servers, type ServerSpec } from '../servers/index.js';
import { loadWorkload, type Workload } from '../workload.js';

const targetRatio = 1.3;
// On Express, memory swings by a third between full collections, so a few readings would be luck.
const readings = 6;

function residentMib(spec: ServerSpec, workload: Workload, { warmup }: Options) {
  return withServer(spec, workload, async (server) => {
    const traffic = await workload.verify(server);
    await warmUp(server, traffic, warmup);
    let total = 0;
    for (let second = 0; second < readings; second++) total += (await sample(server, traffic, 1)).rssMb;
    return total / readings;
  });
}

export default {
  description: "resident memory under load, beside the floor's on the same adapter",
  async *run(options) {
    for (const spec of kitServers(options)) {
      const floor = servers.find(({ id }) => id === spec.id.replace('kit', 'floor'));
      for (const workload of await Promise.all(['small', 'large'].map(loadWorkload))) {
        const [ours, least] = await Promise.all(
          [spec, floor].map((server) => residentMib(server, workload, options)),
        );
        yield {
          Server: spec.label,
          Workload: workload.name,
          MiB: ours.toFixed(0),
          "Floor's MiB": least.toFixed(0),
          '×': againstTarget(ours / least, targetRatio, 2),
        };
      }
    }
  },
} satisfies CheckDefinition;
