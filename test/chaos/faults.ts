import { setTimeout } from 'node:timers/promises';
import { type Fleet, INSTANCES, secretOf } from './fleet.js';
import type { Random } from './random.js';

/** Longer than a round's lease, and than a task's lease with its grace. */
const PAUSE_MS = 11_000;
const CHAINS_PER_ROTATION = 5000;
const CHAINS_PER_ACCIDENT = 300;

export interface Fault {
  names: string[];
  victim: number;
  /** Whether every chain that may hold something sealed with the old secret must have ended first. */
  afterOldChains?: boolean;
  /** Strikes before its first `await`, and resolves when the process is back. */
  strike(fleet: Fleet): Promise<unknown>;
}

function restart(victim: number, signal: string, secret?: string[]): Fault {
  return {
    names: [signal],
    victim,
    async strike({ instances, start }) {
      await (signal === 'SIGKILL' ? instances[victim].kill() : instances[victim].stop());
      await start(victim, secret);
    },
  };
}

function pause(victim: number): Fault {
  return {
    names: ['SIGSTOP'],
    victim,
    async strike({ instances }) {
      instances[victim].pause();
      await setTimeout(PAUSE_MS);
      instances[victim].resume();
    },
  };
}

function redisCrash(victim: number, downMs: number): Fault {
  return {
    names: ['Redis killed'],
    victim,
    strike: (fleet) =>
      fleet
        .killRedis()
        .then(() => setTimeout(downMs))
        .then(fleet.startRedis),
  };
}

/** The three deploys of docs/guarantees.md, each one instance at a time. */
function rotation(generation: number, random: Random): Fault[] {
  const [old, next] = [secretOf(generation), secretOf(generation + 1)];
  return [[old, next], [next, old], [next]].flatMap((secret, deploy) =>
    INSTANCES.map((victim) => {
      const fault = restart(victim, random.pick(['SIGTERM', 'SIGTERM', 'SIGKILL']), secret);
      const names = [...fault.names, `secret deploy ${deploy + 1}`];
      return { ...fault, names, afterOldChains: deploy === 2 && victim === 0 };
    }),
  );
}

/** Rotations, with accidents of every kind among their steps. */
export function planFaults(chains: number, random: Random): Fault[] {
  const rotations = Math.ceil(chains / CHAINS_PER_ROTATION);
  const faults = Array.from({ length: rotations }, (_, generation) => rotation(generation, random)).flat();
  const accidents = [
    (victim: number) => restart(victim, 'SIGKILL'),
    // Some outages are shorter than limits.storeTimeoutMs, and some longer.
    (victim: number) => redisCrash(victim, random.pick([100, 1000, 4000])),
    pause,
    (victim: number) => restart(victim, 'SIGTERM'),
  ];
  for (let count = 0; count < Math.max(accidents.length, chains / CHAINS_PER_ACCIDENT); count++) {
    const accident = accidents[count % accidents.length](random.pick(INSTANCES));
    faults.splice(random.below(faults.length + 1), 0, accident);
  }
  return faults;
}
