import type { Sample } from '../load.js';
import type { Measurement, WorkloadResult } from '../measure.js';
import { servers } from '../servers/index.js';
import { groups, type Workload } from '../workload.js';

/** One server's medians on one workload. `spread` is half the range of its CPU times, as a share of their median. */
export type Figure = Omit<Sample, 'calls'> & { spread?: number };

/** All that a report needs of a workload's run, with figures and failures by server id. */
export interface Figures extends Pick<Workload, 'name' | 'targets'> {
  timed: Record<string, Figure>;
  failures: Record<string, string>;
}

function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

const rounded = (value: number) => Number(value.toPrecision(5));

function figureOf({ samples }: Measurement): Figure {
  const [cpuMicros, perSecond, p99Ms, rssMb] = ['cpuMicros', 'perSecond', 'p99Ms', 'rssMb'].map((metric) =>
    rounded(median(samples.map((sample) => sample[metric]))),
  );
  const times = samples.map((sample) => sample.cpuMicros);
  const spread = rounded((Math.max(...times) - Math.min(...times)) / 2 / cpuMicros);
  return { cpuMicros, perSecond, p99Ms, rssMb, ...(samples.length > 1 && { spread }) };
}

export function summarise({ workload: { name, targets }, measurements }: WorkloadResult) {
  const figures: Figures = { name, targets, timed: {}, failures: {} };
  for (const measurement of measurements) {
    const { spec, failure } = measurement;
    if (failure) figures.failures[spec.id] = failure;
    else figures.timed[spec.id] = figureOf(measurement);
  }
  return figures;
}

export const isCore = ({ name }: Figures) => groups.core.includes(name);

/** The servers that were timed, fastest first. */
export const ranking = ({ timed }: Figures) =>
  servers
    .filter(({ id }) => id in timed)
    .map((spec) => ({ ...spec, ...timed[spec.id] }))
    .sort((a, b) => a.cpuMicros - b.cpuMicros);
