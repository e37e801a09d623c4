import { againstTarget, type CheckDefinition } from '../check.js';
import type { AppSize } from '../growth/app.js';
import { smallCalls } from '../growth/calls.js';
import { firstKitServer, middle, withApp } from '../growth/runner.js';
import type { ServerSpec } from '../servers/index.js';
import { verifyCall } from '../verify-call.js';

const count = 2000;
const targetMs = 1000;
const schemas = { search: 'DTO', ruled: 'DTO with custom rules', raw: 'JSON Schema' };

/** From the start of the process until it listens. */
function boot(spec: ServerSpec, kind: string, withoutMcp: AppSize['withoutMcp']) {
  const start = performance.now();
  return withApp(spec, { tools: { [kind]: count }, withoutMcp }, async (server) => {
    const elapsed = performance.now() - start;
    const { cpuMicros } = await server.ask('usage');
    if (!withoutMcp) await verifyCall(server, smallCalls[kind](count - 1));
    return { elapsed, cpu: cpuMicros / 1000 };
  });
}

export default {
  description: 'what this library adds to the boot of an app with 2,000 tools, each with its own schema',
  async *run(options) {
    for (const spec of firstKitServer(options)) {
      for (const [kind, label] of Object.entries(schemas)) {
        const pairs = [];
        for (let repeat = 0; repeat < options.repeats; repeat++)
          pairs.push({ bare: await boot(spec, kind, true), full: await boot(spec, kind, false) });
        const added = (clock: string) => middle(pairs.map(({ bare, full }) => full[clock] - bare[clock]));
        yield {
          Server: spec.label,
          Schema: label,
          'ms without the library': middle(pairs.map(({ bare }) => bare.elapsed)).toFixed(0),
          'ms added': againstTarget(added('elapsed'), targetMs, 0),
          'CPU ms added': added('cpu').toFixed(0),
        };
      }
    }
  },
} satisfies CheckDefinition;
