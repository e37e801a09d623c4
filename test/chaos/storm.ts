import { Chain, type Effect } from './chain.js';
import type { Cleanup } from './cleanup.js';
import { type Fault, planFaults } from './faults.js';
import { startFleet } from './fleet.js';
import { startLedger } from './ledger.js';
import { Random } from './random.js';
import { Tally } from './tally.js';
import { Traffic } from './traffic.js';

export interface StormSettings {
  seed: string;
  count: number;
  /** With a broken store, the network's faults are enough, and the processes are left alone. */
  broken: boolean;
}

/** Plays the chains against a new fleet while the faults strike, and gives the evidence. */
export async function storm({ seed, count, broken }: StormSettings, cleanup: Cleanup) {
  const random = new Random(seed);
  const chains = Array.from({ length: count }, (_, index) => new Chain(index, random.fork(index)));
  const schedule = broken ? [] : planFaults(count, random.fork('faults'));
  const faults = new Tally();
  const ledger = await cleanup.own(
    () => startLedger(chains),
    ({ stop }) => stop(),
  );
  const fleet = await startFleet(ledger.url, broken, cleanup);
  const traffic = new Traffic(chains, fleet.url, faults);

  /** Strikes while the victim waits for the ledger to confirm an effect, or else when the traffic has ended. */
  function ambush(fault: Fault, effectsToPass: number) {
    return new Promise<{ recovery: Promise<unknown> }>((resolve) => {
      let struck = false;
      const strike = () => {
        if (struck) return;
        struck = true;
        ledger.events.off('effect', watch);
        resolve({ recovery: fault.strike(fleet) });
        for (const name of fault.names) faults.add(name);
      };
      const watch = ({ instance }: Effect) => {
        if (struck || instance !== fault.victim || effectsToPass-- > 0) return;
        faults.add('strike inside an effect');
        strike();
      };
      ledger.events.on('effect', watch);
      void traffic.ended().then(strike);
    });
  }

  for (const [index, fault] of schedule.entries()) {
    if (fault.afterOldChains) await traffic.quiet();
    await traffic.startUpTo((index + 0.6) / schedule.length);
    const { recovery } = await ambush(fault, random.below(4));
    await Promise.all([recovery, traffic.startUpTo((index + 1) / schedule.length)]);
    console.error(`${index + 1}/${schedule.length} ${fault.names.join(', ')}`);
  }
  await traffic.startUpTo(1);
  await traffic.quiet();
  // An orderly end, so that whatever still runs reaches the ledger.
  await Promise.all(fleet.instances.map(({ stop }) => stop()));
  return { chains, faults, logs: fleet.logs() };
}

export type Evidence = Awaited<ReturnType<typeof storm>>;
