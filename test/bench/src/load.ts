import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { createHistogram } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { type McpRequest, requestId } from './client.js';
import type { ServerProcess } from './server-process.js';
import type { Traffic } from './workload.js';

export const connections = 16;
export const warmUpCalls = 8000;

export function requireWrk() {
  if (spawnSync('wrk', ['--version']).error) {
    throw new Error('The benchmark needs wrk. Install it with `apt-get install wrk` or `brew install wrk`.');
  }
}

async function replay(server: ServerProcess, { headers, body, path = '/mcp' }: McpRequest, seconds: number) {
  const host = `127.0.0.1:${server.port}`;
  const fields = Object.entries({ host, 'content-length': Buffer.byteLength(body), ...headers });
  server.agent.destroy();
  const before = await server.ask('drain');

  const flags = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=10s', '-sreplay.lua'];
  const wrk = promisify(execFile)('wrk', [...flags, `http://${host}`, '--', `${requestId}`]);
  wrk.child.stdin.end(
    [`POST ${path} HTTP/1.1`, ...fields.map((field) => field.join(': ')), '', body].join('\r\n'),
  );
  const { answers, micros, p99Micros, errors } = JSON.parse((await wrk).stdout.trim().split('\n').at(-1));

  assert.ok(answers > 0 && errors === 0, `${errors} errors and ${answers} answers under load`);
  return {
    calls: (await server.ask('drain')) - before,
    perSecond: (answers / micros) * 1e6,
    p99Ms: p99Micros / 1000,
  };
}

async function drive(call: () => Promise<unknown>, seconds: number) {
  const latency = createHistogram();
  const timedCall = performance.timerify(call, { histogram: latency });
  const start = performance.now();
  const caller = async () => {
    while (performance.now() - start < seconds * 1000) await timedCall();
  };
  await Promise.all(Array.from({ length: connections }, caller));
  const calls = latency.count;
  return {
    calls,
    perSecond: (calls / (performance.now() - start)) * 1000,
    p99Ms: latency.percentile(99) / 1e6,
  };
}

/** Takes a step for each item, on as many connections as the timed load uses. */
export async function forEach<T>(items: T[], step: (item: T) => Promise<unknown>) {
  const queue = items.values();
  const caller = async () => {
    for (const item of queue) await step(item);
  };
  await Promise.all(Array.from({ length: connections }, caller));
}

/** Loads the server for that long, and gives what it cost. */
export async function sample(server: ServerProcess, traffic: Traffic, seconds: number) {
  const before = await server.ask('usage');
  const { calls, perSecond, p99Ms } = await (typeof traffic === 'function'
    ? drive(traffic, seconds)
    : replay(server, traffic, seconds));
  const after = await server.ask('usage');
  return {
    calls,
    cpuMicros: (after.cpuMicros - before.cpuMicros) / calls,
    perSecond,
    p99Ms,
    rssMb: after.rssBytes / 2 ** 20,
  };
}

/** V8 optimises by count of calls, so a fixed time would leave the slower servers cold and flatter the faster. */
export async function warmUp(server: ServerProcess, traffic: Traffic, maxSeconds: number) {
  for (let seconds = 0, calls = 0; seconds < maxSeconds && calls < warmUpCalls; seconds++) {
    calls += (await sample(server, traffic, 1)).calls;
  }
}

export type Sample = Awaited<ReturnType<typeof sample>>;
