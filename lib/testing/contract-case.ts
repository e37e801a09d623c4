import { setTimeout } from 'node:timers/promises';

export interface ContractCase {
  name: string;
  run: () => Promise<void>;
}

export const SHORT_MS = 30;
export const LONG_MS = 60_000;

export const pastShort = (): Promise<void> => setTimeout(3 * SHORT_MS);
