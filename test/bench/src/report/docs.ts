import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import { format } from 'prettier';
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
];

function describeRun({ warmup, repeats, duration }: Options, args: string[]) {
  const versions = packages
    .map((name) => `node_modules/${name}/package.json`)
    .filter(existsSync)
    .map((file) => JSON.parse(readFileSync(file, 'utf8')))
    .map(({ name, version }) => `\`${name}\` ${version}`);
  const memory = (os.totalmem() / 2 ** 30).toFixed(0);
  return `- Command: \`npm run bench -- ${args.join(' ')}\`
- Load: ${connections} connections, a warm-up of ${warmUpCalls} requests or ${warmup} s, the median of ${repeats} × ${duration} s
- Machine: ${os.cpus()[0].model}, ${os.availableParallelism()} cores, ${memory} GiB, ${os.type()} ${os.arch()}
- Versions: Node ${process.versions.node}, ${versions.join(', ')}`;
}

/** Replaces the figures and the chart of the running Node major version, and leaves those of the others. */
export async function writeDocs(results: WorkloadResult[], tables: string, options: Options, args: string[]) {
  const chart = `performance-node-${major}.svg`;
  const title = `Server CPU µs a request on Node ${major} (less is better)`;
  writeFileSync(`${docs}/${chart}`, renderChart(results, title));

  const file = `${docs}/performance.md`;
  const parts = /^(.*<!-- figures:start -->)(.*)(<!-- figures:end -->.*)$/s.exec(readFileSync(file, 'utf8'));
  if (!parts) throw new Error('docs/performance.md has lost its figures:start and figures:end markers.');
  const [, before, figures, after] = parts;

  const heading = `### Node ${major}\n`;
  const others = figures
    .split(/^(?=### Node )/m)
    .slice(1)
    .filter((section) => !section.startsWith(heading));
  const section = [
    heading,
    `![${title}](${chart})`,
    tables,
    'Measured with:',
    describeRun(options, args),
  ].join('\n\n');
  const page = [before, ...[...others, section].sort(), after].join('\n\n');
  writeFileSync(file, await format(page, { parser: 'markdown', embeddedLanguageFormatting: 'off' }));
  console.error(`Wrote docs/performance.md and docs/${chart}`);
}
