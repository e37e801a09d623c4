import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { format, resolveConfig } from 'prettier';
import type { CheckResult } from '../check.js';
import { connections, warmUpCalls } from '../load.js';
import type { Options } from '../options.js';
import { workloadNames } from '../workload.js';
import { renderChart } from './chart.js';
import { type Figures, isCore } from './figures.js';
import { renderTables } from './tables.js';

const docs = '../../docs';
const major = process.versions.node.split('.')[0];
const packages = [
  'nest-mcp-kit',
  '@rekog/mcp-nest',
  '@modelcontextprotocol/server',
  '@nestjs/core',
  'fastify',
  'express',
  'class-validator',
  'zod',
  'jose',
  'bullmq',
];

const commandOf = (args: string[]) => `\`npm run bench -- ${args.join(' ')}\``;
const machine = `${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${(os.totalmem() / 2 ** 30).toFixed(0)} GiB, ${os.type()} ${os.arch()}`;

function describeRun(args: string[]) {
  const versions = packages
    .map((name) => `node_modules/${name}/package.json`)
    .filter(existsSync)
    .map((file) => JSON.parse(readFileSync(file, 'utf8')))
    .map(({ name, version }) => `\`${name}\` ${version}`);
  return `- Command: ${commandOf(args)}
- Machine: ${machine}
- Versions: Node ${process.versions.node}, ${versions.join(', ')}`;
}

/** Replaces one section between a pair of markers, and leaves the others. */
async function writeSection(marker: string, title: string, blocks: string[]) {
  const file = `${docs}/performance.md`;
  const pattern = new RegExp(`^(.*<!-- ${marker}:start -->)(.*)(<!-- ${marker}:end -->.*)$`, 's');
  const parts = pattern.exec(readFileSync(file, 'utf8'));
  if (!parts) throw new Error(`docs/performance.md has lost its ${marker}:start and ${marker}:end markers.`);
  const [, before, sections, after] = parts;

  const heading = `### ${title}\n`;
  const others = sections
    .split(/^(?=### )/m)
    .slice(1)
    .filter((section) => !section.startsWith(heading));
  const page = [before, ...[...others, [heading, ...blocks].join('\n\n')].sort(), after].join('\n\n');
  writeFileSync(file, await format(page, { parser: 'markdown', embeddedLanguageFormatting: 'off' }));
  console.error(`Wrote "${title}" in docs/performance.md`);
}

/** The latest figures of each workload, with the run that gave them. */
type Latest = (Figures & { run: string })[];

/** A workload's figures are replaced whole, so that every ratio comes from one run. */
async function mergeIntoLatest(fresh: Latest): Promise<Latest> {
  const file = `figures-node-${major}.json`;
  const known: Latest = [...fresh, ...(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [])];
  const latest = workloadNames.flatMap((workload) => known.find(({ name }) => name === workload) ?? []);
  writeFileSync(
    file,
    await format(JSON.stringify(latest), { ...(await resolveConfig(file)), parser: 'json' }),
  );
  return latest;
}

function describeRuns(latest: Latest) {
  return [...new Set(latest.map(({ run }) => run))].map((run) => {
    const names = latest.filter((figures) => figures.run === run).map(({ name }) => `\`${name}\``);
    return `Measured ${names.join(', ')} with:\n\n${run}`;
  });
}

function writeChart(core: Figures[]) {
  const chart = `performance-node-${major}.svg`;
  const title = `Server CPU µs a request on Node ${major} (less is better)`;
  writeFileSync(`${docs}/${chart}`, renderChart(core, title));
  return `![${title}](${chart})`;
}

/** Replaces the figures of these workloads for the running Node major version, and keeps the others. */
export async function writeFigures(
  results: Figures[],
  { warmup, repeats, duration }: Options,
  args: string[],
) {
  const load = `- Load: ${connections} connections, a warm-up of ${warmUpCalls} requests or ${warmup} s, the median of ${repeats} × ${duration} s`;
  const run = `${describeRun(args)}\n${load}`;
  const latest = await mergeIntoLatest(results.map((figures) => ({ ...figures, run })));
  const core = latest.filter(isCore);
  await writeSection('figures', `Node ${major}`, [
    core.length > 0 ? writeChart(core) : '',
    await renderTables(latest),
    ...describeRuns(latest),
  ]);
}

export const writeCheck = ({ name, description }: CheckResult, table: string, args: string[]) =>
  writeSection('checks', `\`${name}\` on Node ${major}`, [
    `Shows ${description}.`,
    table,
    `Measured with ${commandOf(args)} on Node ${process.versions.node}, ${machine}.`,
  ]);
