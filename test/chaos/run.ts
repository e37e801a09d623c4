import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { Cleanup } from './cleanup.js';
import { report, weaknesses } from './report.js';
import { storm, type StormSettings } from './storm.js';

const CONTROL_CHAINS = 100;

let cleanup = new Cleanup();
let aborting = false;

async function run(settings: StormSettings) {
  const began = Date.now();
  console.log(
    `\nSeed ${settings.seed}, ${settings.count} chains, ${settings.broken ? 'broken' : 'real'} store`,
  );
  const evidence = await storm(settings, cleanup);
  await cleanup.run();
  // After an abort it stays closed, so that nothing more starts.
  if (!aborting) cleanup = new Cleanup();
  console.log(`Took ${Math.round((Date.now() - began) / 1000)} s`);
  return evidence;
}

async function* problems() {
  const { values } = parseArgs({
    options: {
      seed: { type: 'string', default: String(randomInt(2 ** 32)) },
      chains: { type: 'string', default: '600' },
      broken: { type: 'boolean', default: false },
    },
  });
  const { seed, broken } = values;
  if (!/^[1-9]\d*$/.test(values.chains)) return yield '--chains takes a positive whole number.';

  const evidence = await run({ seed, count: Number(values.chains), broken });
  if (report(evidence, { details: true }).size > 0)
    return yield `The judge found violations, with seed ${seed}.`;
  if (broken) return;
  yield* weaknesses(evidence);

  const control = await run({ seed, count: CONTROL_CHAINS, broken: true });
  if (!report(control, { details: false }).has('effect twice'))
    yield 'The judge saw no repeated effect although the store was broken.';
}

async function main() {
  let passed = true;
  for await (const problem of problems()) {
    console.error(problem);
    passed = false;
  }
  if (passed) console.log('\nThe chaos run passed.');
  process.exit(passed ? 0 : 1);
}

function abort(reason: unknown) {
  if (aborting) return;
  aborting = true;
  console.error(reason);
  void cleanup.run().then(() => process.exit(1));
}

for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'uncaughtException']) process.on(event, abort);
main().catch(abort);
