import { againstTarget, type CheckDefinition } from '../check.js';
import type { AppSize } from '../growth/app.js';
import { smallCalls } from '../growth/calls.js';
import { costs, firstKitServer, withApps } from '../growth/runner.js';
import { forEach } from '../load.js';
import type { ServerProcess } from '../server-process.js';
import { verifyCall } from '../verify-call.js';

// Two processes of one app differ by about a tenth.
const targetRatio = 1.2;
const calls = { search: 'Built-in rules', ruled: 'Custom rules and a transform' };
const few = { search: 5, ruled: 5 };
const sizes: AppSize[] = [
  { tools: few },
  { tools: { search: 1000, ruled: 1000 } },
  { tools: few, otherDtos: 1000 },
];

/** Calls every tool, so that each cache is as full as it gets, and gives a request to the last. */
async function useAll(server: ServerProcess, { tools }: AppSize, kind: string) {
  const cases = Array.from({ length: tools[kind] }, (_, index) => smallCalls[kind](index));
  await forEach(cases, (call) => verifyCall(server, { ...call, violations: [] }));
  return verifyCall(server, cases.at(-1));
}

export default {
  description: 'the CPU time of a call with 10 tools, with 2,000, and with 1,000 more DTO classes loaded',
  async *run(options) {
    for (const spec of firstKitServer(options)) {
      yield* await withApps(spec, sizes, async (servers) => {
        const rows = [];
        for (const [kind, label] of Object.entries(calls)) {
          const requests = await Promise.all(servers.map((server, at) => useAll(server, sizes[at], kind)));
          const [base, manyTools, manyDtos] = await costs(
            servers.map((server, at) => [server, requests[at]]),
            options,
          );
          rows.push({
            Server: spec.label,
            DTO: label,
            'µs with 10 tools': base.toFixed(0),
            '× with 2,000 tools': againstTarget(manyTools / base, targetRatio, 2),
            '× with 1,000 more DTOs': againstTarget(manyDtos / base, targetRatio, 2),
          });
        }
        return rows;
      });
    }
  },
} satisfies CheckDefinition;
