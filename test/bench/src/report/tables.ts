import { format } from 'prettier';
import type { CheckResult } from '../check.js';
import type { Measurement, WorkloadResult } from '../measure.js';
import { servers } from '../servers/index.js';
import { cpu, median, timed } from './median.js';

type Cell = (result: WorkloadResult) => string | undefined;
type Row = [label: string, cell: Cell];
type Pick = (measurements: Measurement[]) => Measurement | undefined;

const byId =
  (id: string): Pick =>
  (measurements) =>
    measurements.find(({ spec }) => spec.id === id);
const fastestPeer: Pick = (measurements) =>
  measurements.filter(({ spec }) => spec.role === 'peer').sort((a, b) => cpu(a) - cpu(b))[0];
const rss = (measurement: Measurement) => median(measurement, 'rssMb');

function serverRows(show: (measurement: Measurement) => string): Row[] {
  return servers.map(({ id, label }) => [
    label,
    ({ measurements }) => {
      const measurement = byId(id)(measurements);
      return measurement && (measurement.failure ? 'not timed' : show(measurement));
    },
  ]);
}

function ratio(above: Pick, below: Pick, metric = cpu, target?: 'fastify' | 'express'): Cell {
  return ({ workload, measurements }) => {
    const [a, b] = [above, below].map((pick) => pick(timed(measurements)));
    if (!a || !b) return undefined;
    const value = metric(a) / metric(b);
    const goal = workload.targets?.[target];
    return `${value.toFixed(2)}×${goal ? ` (${value >= goal ? 'meets' : 'misses'} ${goal}×)` : ''}`;
  };
}

function cpuWithSpread(measurement: Measurement) {
  const values = measurement.samples.map(({ cpuMicros }) => cpuMicros);
  const spread = (Math.max(...values) - Math.min(...values)) / 2 / cpu(measurement);
  return cpu(measurement).toFixed(0) + (values.length > 1 ? ` ±${(spread * 100).toFixed(0)}%` : '');
}

const [onFastify, onExpress] = [byId('kit-fastify'), byId('kit-express')];
const tables: Record<string, Row[]> = {
  'CPU µs a request': serverRows(cpuWithSpread),
  'Times less CPU': [
    ['Fastify, than the fastest peer', ratio(fastestPeer, onFastify, cpu, 'fastify')],
    ['Express, than mcp-nest on Express', ratio(byId('mcp-nest-express'), onExpress, cpu, 'express')],
  ],
  'Times the floor': [
    ['CPU, Fastify', ratio(onFastify, byId('floor-fastify'))],
    ['CPU, Express', ratio(onExpress, byId('floor-express'))],
    ['memory, Fastify', ratio(onFastify, byId('floor-fastify'), rss)],
    ['memory, Express', ratio(onExpress, byId('floor-express'), rss)],
  ],
  'Requests a second': serverRows((measurement) => median(measurement, 'perSecond').toFixed(0)),
  'p99 latency, ms': serverRows((measurement) => median(measurement, 'p99Ms').toFixed(1)),
  'Resident memory, MiB': serverRows((measurement) => rss(measurement).toFixed(0)),
};

const markdownTable = (head: string[], body: string[][]) =>
  [head, head.map((_, column) => (column === 0 ? '---' : '--:')), ...body]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');

function renderTable(title: string, rows: Row[], results: WorkloadResult[]) {
  const body = rows
    .map(([label, cell]) => [label, ...results.map(cell)])
    .filter((row) => row.slice(1).some(Boolean));
  if (body.length === 0) return '';
  return markdownTable([title, ...results.map(({ workload }) => workload.name)], body);
}

export const renderCheck = ({ rows }: CheckResult) =>
  format(markdownTable(Object.keys(rows[0]), rows.map(Object.values)), { parser: 'markdown' });

/** Markdown, aligned so that it reads well in a terminal too. */
export function renderTables(results: WorkloadResult[]) {
  const failures = results.flatMap(({ workload, measurements }) =>
    measurements
      .filter(({ failure }) => failure)
      .map(({ spec, failure }) => `- Not timed on ${workload.name}: ${spec.label}: \`\` ${failure} \`\``),
  );
  const blocks = Object.entries(tables).map(([title, rows]) => renderTable(title, rows, results));
  return format([...blocks, failures.join('\n')].join('\n\n'), { parser: 'markdown' });
}
