import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { format } from 'prettier';
import type { CheckResult } from '../check.js';
import { connections, warmUpCalls } from '../load.js';
import type { WorkloadResult } from '../measure.js';
import type { Options } from '../options.js';
import { renderChart } from './chart.js';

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
  'bullmq',
];

function describeRun(args: string[]) {
  const versions = packages
    .map((name) => `node_modules/${name}/package.json`)
    .filter(existsSync)
    .map((file) => JSON.parse(readFileSync(file, 'utf8')))
    .map(({ name, version }) => `\`${name}\` ${version}`);
  const memory = (os.totalmem() / 2 ** 30).toFixed(0);
  return `Measured with:

- Command: \`npm run bench -- ${args.join(' ')}\`
- Machine: ${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory} GiB, ${os.type()} ${os.arch()}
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

/** Replaces the figures and the chart of the running Node major version. */
export function writeFigures(
  results: WorkloadResult[],
  tables: string,
  { warmup, repeats, duration }: Options,
  args: string[],
) {
  const chart = `performance-node-${major}.svg`;
  const title = `Server CPU µs a request on Node ${major} (less is better)`;
  writeFileSync(`${docs}/${chart}`, renderChart(results, title));
  const load = `- Load: ${connections} connections, a warm-up of ${warmUpCalls} requests or ${warmup} s, the median of ${repeats} × ${duration} s`;
  return writeSection('figures', `Node ${major}`, [
    `![${title}](${chart})`,
    tables,
    `${describeRun(args)}\n${load}`,
  ]);
}

export const writeCheck = ({ name, description }: CheckResult, table: string, args: string[]) =>
  writeSection('checks', `\`${name}\` on Node ${major}`, [`Shows ${description}.`, table, describeRun(args)]);
