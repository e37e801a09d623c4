import { againstTarget, type CheckDefinition } from '../check.js';
import { sizedCalls } from '../growth/calls.js';
import { costs, firstKitServer, withApp } from '../growth/runner.js';
import { verifyCall } from '../verify-call.js';

// Enough items that the fixed cost of a call hides little.
const items = 1000;
const targetRatio = 12;
const payloads = {
  order: 'Arguments, built-in rules',
  batch: 'Arguments, custom rules and `@ArrayUnique`',
  rawBatch: 'Arguments, JSON Schema with `uniqueItems`',
  rows: 'Result, plain objects',
  report: 'Result, output DTO with `@Exclude`',
};

export default {
  description: 'the CPU time of a call with 1,000 nested items, and with ten times as many',
  async *run(options) {
    for (const spec of firstKitServer(options)) {
      for (const [kind, label] of Object.entries(payloads)) {
        const [base, tenfold] = await withApp(spec, { tools: { [kind]: 1 } }, async (server) => {
          const small = await verifyCall(server, sizedCalls[kind](items));
          const large = await verifyCall(server, sizedCalls[kind](items * 10));
          // Each call loops a thousand times or more, so the code is hot within two seconds.
          return costs(
            [small, large].map((request) => [server, request]),
            { ...options, warmup: 2 },
          );
        });
        yield {
          Server: spec.label,
          Payload: label,
          'µs for 1,000': base.toFixed(0),
          'µs for 10,000': tenfold.toFixed(0),
          '×': againstTarget(tenfold / base, targetRatio),
        };
      }
    }
  },
} satisfies CheckDefinition;
