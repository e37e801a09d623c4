import { Audience } from '../audience.js';
import { againstTarget, type CheckDefinition, withServer } from '../check.js';
import { forEach } from '../load.js';
import type { ServerProcess } from '../server-process.js';
import { RemoteTask, runTask } from '../task-client.js';
import { verifyCall } from '../verify-call.js';
import { loadWorkload } from '../workload.js';
import { smallCall } from '../workloads/small.js';

const count = 10_000;
const callers = 20;
const targetKb = 30;
const backEnds = { 'in process': 'task-memory', Redis: 'task-redis' };

async function startWaitingTasks(server: ServerProcess) {
  const tasks: RemoteTask[] = [];
  const owners = Array.from({ length: count }, (_, index) => `caller-${index % callers}`);
  await forEach(owners, async (owner) =>
    tasks.push(await RemoteTask.start(server, 'search_if_confirmed', owner)),
  );
  await forEach(tasks, (task) => task.reach('input_required'));
  return tasks;
}

async function serveNewWork(server: ServerProcess) {
  await verifyCall(server, smallCall);
  await runTask(server);
}

async function fill(server: ServerProcess) {
  await serveNewWork(server);
  const empty = await server.ask('heap');
  const tasks = await startWaitingTasks(server);
  const withTasks = await server.ask('heap');
  const audience = await Audience.gather(server, count);
  const withBoth = await server.ask('heap');
  const { rssBytes } = await server.ask('usage');

  await serveNewWork(server);
  await audience.announce();
  await forEach(tasks, (task) => task.confirm());
  await forEach(tasks, (task) => task.complete());
  server.agent.destroy();
  await server.ask('drain');
  const afterwards = await server.ask('heap');

  const kbEach = (bytes: number) => bytes / count / 1000;
  return {
    'KB a waiting task': againstTarget(kbEach(withTasks - empty), targetKb),
    'KB an idle stream': againstTarget(kbEach(withBoth - withTasks), targetKb),
    'Resident MiB with both': (rssBytes / 2 ** 20).toFixed(0),
    'KB a finished task': kbEach(afterwards - empty).toFixed(1),
  };
}

export default {
  description: 'heap with 10,000 waiting tasks and 10,000 idle listen streams on one instance',
  async *run({ servers }) {
    for (const [backEnd, name] of Object.entries(backEnds)) {
      const workload = await loadWorkload(name);
      for (const spec of servers.filter(({ id }) => id in workload.servers))
        yield { Server: `${spec.label}, ${backEnd}`, ...(await withServer(spec, workload, fill)) };
    }
  },
} satisfies CheckDefinition;
