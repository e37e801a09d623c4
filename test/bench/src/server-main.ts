// The entry point of a measured process: starts one server and reports its usage over IPC.
import type { Server } from 'node:http';
import { Session } from 'node:inspector/promises';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { servers } from './servers/index.js';

const [serverId, workloadName] = process.argv.slice(2);

async function start(): Promise<Server | undefined> {
  if (workloadName) return (await import(`./workloads/${workloadName}.js`)).default.servers[serverId]();
  const [file, variant] = servers.find(({ id }) => id === serverId).start;
  return (await import(`./servers/${file}.js`)).start(variant);
}

const http = await start();
const inspector = new Session();
let requests = 0;
http?.on('request', () => requests++);

const commands = {
  usage() {
    const { user, system } = process.cpuUsage();
    return { cpuMicros: user + system, rssBytes: process.memoryUsage.rss() };
  },
  // Buffers lie outside V8's heap, and count too. The second pass takes what finalizers let go.
  async heap() {
    gc();
    await setTimeout(100);
    gc();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  },
  // wrk hangs up with requests in flight. They cost CPU too, so they are awaited and counted.
  async drain() {
    while (await promisify(http.getConnections).call(http)) await setTimeout(2);
    return requests;
  },
  async startProfile() {
    inspector.connect();
    await inspector.post('Profiler.enable');
    await inspector.post('Profiler.setSamplingInterval', { interval: 250 });
    await inspector.post('Profiler.start');
  },
  stopProfile: async () => (await inspector.post('Profiler.stop')).profile,
};

process.on('message', async (command: keyof typeof commands) =>
  process.send({ value: await commands[command]() }),
);
process.on('disconnect', () => process.exit());
process.send({ value: http?.address() });
