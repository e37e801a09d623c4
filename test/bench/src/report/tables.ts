import { format } from 'prettier';
import type { CheckResult } from '../check.js';
import { servers } from '../servers/index.js';
import { type Figure, type Figures, isCore, ranking } from './figures.js';

type Cell = (figures: Figures) => string | undefined;
/** A row of a core table, or a column of the compact one. */
type Line = [label: string, cell: Cell];
type Pick = (figures: Figures) => Figure | undefined;

const byId =
  (id: string): Pick =>
  ({ timed }) =>
    timed[id];
const fastestPeer = (figures: Figures) => ranking(figures).find(({ role }) => role === 'peer');

const serverCell =
  (id: string, show: (figure: Figure) => string): Cell =>
  ({ timed, failures }) =>
    failures[id] ? 'not timed' : timed[id] && show(timed[id]);
const serverRows = (show: (figure: Figure) => string) =>
  servers.map(({ id, label }): Line => [label, serverCell(id, show)]);

function ratio(
  above: Pick,
  below: Pick,
  metric: keyof Figure = 'cpuMicros',
  target?: 'fastify' | 'express',
): Cell {
  return (figures) => {
    const [a, b] = [above(figures), below(figures)];
    if (!a || !b) return undefined;
    const value = a[metric] / b[metric];
    const goal = figures.targets?.[target];
    return `${value.toFixed(2)}×${goal ? ` (${value >= goal ? 'meets' : 'misses'} ${goal}×)` : ''}`;
  };
}

const cpu = ({ cpuMicros }: Figure) => cpuMicros.toFixed(0);
const cpuWithSpread = (figure: Figure) =>
  cpu(figure) + (figure.spread === undefined ? '' : ` ±${(figure.spread * 100).toFixed(0)}%`);

const leadOnFastify = ratio(fastestPeer, byId('kit-fastify'), 'cpuMicros', 'fastify');
const leadOnExpress = ratio(byId('mcp-nest-express'), byId('kit-express'), 'cpuMicros', 'express');
const toFloor = (adapter: string, metric?: keyof Figure) =>
  ratio(byId(`kit-${adapter}`), byId(`floor-${adapter}`), metric);

const coreTables: Record<string, Line[]> = {
  'CPU µs a request': serverRows(cpuWithSpread),
  'Times less CPU': [
    ['Fastify, than the fastest peer', leadOnFastify],
    ['Express, than mcp-nest on Express', leadOnExpress],
  ],
  'Times the floor': [
    ['CPU, Fastify', toFloor('fastify')],
    ['CPU, Express', toFloor('express')],
    ['memory, Fastify', toFloor('fastify', 'rssMb')],
    ['memory, Express', toFloor('express', 'rssMb')],
  ],
  'Requests a second': serverRows(({ perSecond }) => perSecond.toFixed(0)),
  'p99 latency, ms': serverRows(({ p99Ms }) => p99Ms.toFixed(1)),
  'Resident memory, MiB': serverRows(({ rssMb }) => rssMb.toFixed(0)),
};

function fastestPeerCell(figures: Figures) {
  const peer = fastestPeer(figures);
  return peer && `${cpu(peer)} (${peer.id.startsWith('sdk') ? 'SDK' : 'mcp-nest'})`;
}

function floorCell(adapter: string): Cell {
  return (figures) => {
    const [floor, times] = [serverCell(`floor-${adapter}`, cpu)(figures), toFloor(adapter)(figures)];
    return times ? `${floor} (${times})` : floor;
  };
}

const compactColumns: Line[] = [
  ['Ours, Fastify', serverCell('kit-fastify', cpuWithSpread)],
  ['Fastest peer', fastestPeerCell],
  ['Times less', leadOnFastify],
  ['Floor (ours ÷ it)', floorCell('fastify')],
  ['Ours, Express', serverCell('kit-express', cpuWithSpread)],
  ['mcp-nest, Express', serverCell('mcp-nest-express', cpu)],
  ['Times less', leadOnExpress],
  ['Floor (ours ÷ it)', floorCell('express')],
  ['Ours a second, Fastify', serverCell('kit-fastify', ({ perSecond }) => perSecond.toFixed(0))],
];

const markdownTable = (head: string[], body: string[][]) =>
  [head, head.map((_, column) => (column === 0 ? '---' : '--:')), ...body]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');

const filled = (lines: Line[], results: Figures[]) => lines.filter(([, cell]) => results.some(cell));

function coreTable(title: string, rows: Line[], results: Figures[]) {
  const body = filled(rows, results).map(([label, cell]) => [label, ...results.map(cell)]);
  return body.length > 0 ? markdownTable([title, ...results.map(({ name }) => name)], body) : '';
}

function compactTable(results: Figures[]) {
  const columns = filled(compactColumns, results);
  const body = results.map((figures) => [figures.name, ...columns.map(([, cell]) => cell(figures))]);
  return body.length > 0 ? markdownTable(['CPU µs a request', ...columns.map(([label]) => label)], body) : '';
}

export const renderCheck = ({ rows }: CheckResult) =>
  format(markdownTable(Object.keys(rows[0]), rows.map(Object.values)), { parser: 'markdown' });

/** Every figure of the core workloads, and a row for each of the others. Aligned, to read well in a terminal too. */
export function renderTables(results: Figures[]) {
  const failures = results.flatMap(({ name, failures }) =>
    Object.entries(failures).map(
      ([id, failure]) => `- Not timed on ${name}: \`${id}\`: \`\` ${failure} \`\``,
    ),
  );
  const blocks = [
    ...Object.entries(coreTables).map(([title, rows]) => coreTable(title, rows, results.filter(isCore))),
    compactTable(results.filter((figures) => !isCore(figures))),
    failures.join('\n'),
  ];
  return format(blocks.join('\n\n'), { parser: 'markdown' });
}
