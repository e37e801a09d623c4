import { againstTarget, type CheckDefinition } from '../check.js';
import { type McpRequest, modernRequest } from '../client.js';
import { sizedCalls, smallCalls } from '../growth/calls.js';
import { kitServers, withApp } from '../growth/runner.js';
import { sample } from '../load.js';
import type { ServerProcess } from '../server-process.js';
import { verifyCall } from '../verify-call.js';

const count = 1_000_000;
const warmUpCalls = 50_000;
// The least that a call can leak is a pointer, of 8 bytes.
const targetBytes = 1;

/** Replays the requests in turn, a second each, until that many calls are served. */
async function serve(server: ServerProcess, requests: McpRequest[], least: number) {
  let calls = 0;
  for (let turn = 0; calls < least || turn < requests.length; turn++)
    calls += (await sample(server, requests[turn % requests.length], 1)).calls;
  return calls;
}

async function watchHeap(server: ServerProcess) {
  const cases = [smallCalls.search(0), smallCalls.ruled(0), sizedCalls.report(2)];
  const verifyAll = () => Promise.all(cases.map((call) => verifyCall(server, call)));
  const [{ name, input, violations }] = cases;
  const refused = modernRequest('tools/call', { name, arguments: { ...input, ...violations[0] } });
  const requests = [...(await verifyAll()), refused];

  await serve(server, requests, warmUpCalls);
  const before = await server.ask('heap');
  const calls = await serve(server, requests, count);
  const after = await server.ask('heap');
  await verifyAll();
  return {
    Server: server.spec.label,
    Calls: calls.toLocaleString('en'),
    'MiB before': (before / 2 ** 20).toFixed(1),
    'MiB after': (after / 2 ** 20).toFixed(1),
    'Bytes kept a call': againstTarget((after - before) / calls, targetBytes, 2),
  };
}

export default {
  description: 'the heap before and after a million calls',
  async *run(options) {
    const size = { tools: { search: 1, ruled: 1, report: 1 } };
    // Nothing here is timed, so the adapters run at once.
    yield* await Promise.all(kitServers(options).map((spec) => withApp(spec, size, watchHeap)));
  },
} satisfies CheckDefinition;
