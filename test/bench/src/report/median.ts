import type { Sample } from '../load.js';
import type { Measurement } from '../measure.js';

export function median({ samples }: Measurement, metric: keyof Sample) {
  const sorted = samples.map((sample) => sample[metric]).sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export const cpu = (measurement: Measurement) => median(measurement, 'cpuMicros');

export const timed = (measurements: Measurement[]) => measurements.filter(({ failure }) => !failure);
