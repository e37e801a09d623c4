import { readdirSync } from 'node:fs';
import type { Options } from './options.js';
import { ServerProcess } from './server-process.js';
import type { ServerSpec } from './servers/index.js';
import type { Workload } from './workload.js';

/** A row of a check's table, by column title. */
export type CheckRow = Record<string, string>;

/** The default export of a file in checks/: a measurement that is taken once, outside the workloads' tables. */
export interface CheckDefinition {
  description: string;
  /** Throws on a wrong answer. */
  run(options: Options): AsyncIterable<CheckRow>;
}

export interface CheckResult {
  name: string;
  description: string;
  rows: CheckRow[];
}

export const checkNames = readdirSync(new URL('checks', import.meta.url)).map((file) =>
  file.replace(/\.js$/, ''),
);

export async function runCheck(name: string, options: Options): Promise<CheckResult> {
  const { description, run }: CheckDefinition = (await import(`./checks/${name}.js`)).default;
  console.error(`Checking ${name}: ${description}`);
  const rows: CheckRow[] = [];
  for await (const row of run(options)) rows.push(row);
  if (rows.length === 0) throw new Error(`--checks: ${name} runs on none of the chosen servers.`);
  return { name, description, rows };
}

/** Lends a fresh process of a workload's server, with a fixture of its own. */
export async function withServer<T>(
  spec: ServerSpec,
  workload: Workload,
  use: (server: ServerProcess) => Promise<T>,
) {
  const fixture = await workload.setup?.();
  const server = new ServerProcess(spec, workload, fixture?.env);
  try {
    await server.ready();
    return await use(server);
  } catch (cause) {
    throw new Error(`${spec.id}, as in ${workload.name}: ${cause.message}`, { cause });
  } finally {
    await server.stop();
    await fixture?.teardown();
  }
}

export const againstTarget = (value: number, below: number, digits = 1) =>
  `${value.toFixed(digits)} (${value < below ? 'meets' : 'misses'} ${below})`;
