import { KINDS, type Reply } from './chain.js';
import { judge, messageOf, outcomeOf } from './judge.js';
import type { Evidence } from './storm.js';
import { Tally } from './tally.js';

const SHOWN = 10;
const MIN_PAID_SHARE = 0.5;
const FAULTS = [
  ...['SIGKILL', 'SIGSTOP', 'SIGTERM', 'Redis killed', 'strike inside an effect'],
  ...['secret deploy 1', 'secret deploy 2', 'secret deploy 3'],
  ...['response dropped', 'concurrent duplicate', 'late duplicate', 'request by another user'],
];

function summaryOf(reply: Reply) {
  const { resultType, taskId, status, question } = reply.result ?? {};
  const parts = [reply.status, resultType, taskId?.slice(-6), status, question?.message, messageOf(reply)];
  return parts.filter(Boolean).join(' ');
}

/** Prints the counts, and gives the violations by rule. */
export function report({ chains, faults, logs }: Evidence, { details }: { details: boolean }) {
  const table: Record<string, Record<string, number>> = {};
  const violations = new Tally();
  for (const chain of chains) {
    const outcome = outcomeOf(chain);
    for (const row of [chain.kind, `client of ${chain.era}`, 'total'])
      (table[row] ??= {})[outcome] = (table[row][outcome] ?? 0) + 1;
    for (const [rule, detail] of judge(chain)) {
      violations.add(rule);
      if (!details || violations.of(rule) > SHOWN) continue;
      console.log(`\n${rule}: ${chain.order} (${chain.kind}, ${chain.era}): ${detail}`);
      for (const effect of chain.effects) console.log(`  booked ${JSON.stringify(effect)}`);
      for (const reply of chain.replies.slice(-15)) console.log(`  told ${summaryOf(reply)}`);
    }
  }
  // Node ends the report of an uncaught error with its version.
  for (const log of logs.filter((text) => /^Node\.js v\d/m.test(text))) {
    violations.add('instance crashed');
    console.log(log.slice(-3000));
  }
  if (details && violations.size > 0)
    console.log(
      'Logged:',
      [
        ...new Set(
          logs
            .join('')
            .replace(/\(reference \S+\)/g, '')
            .split('\n'),
        ),
      ]
        .slice(0, 60)
        .join('\n'),
    );
  console.table(Object.fromEntries(Object.entries(table).sort()));
  console.log('Effects:', chains.flatMap(({ effects }) => effects).length);
  console.log('Faults:', Object.fromEntries([...faults].sort()));
  console.log('Violations:', Object.fromEntries(violations));
  return violations;
}

/** Why a run with no violation would prove nothing. */
export function* weaknesses({ chains, faults }: Evidence) {
  const paid = chains.filter((chain) => outcomeOf(chain) === 'paid');
  if (paid.length < chains.length * MIN_PAID_SHARE) yield `Only ${paid.length} chains were paid.`;
  for (const fault of FAULTS) if (!faults.has(fault)) yield `This never happened: ${fault}.`;
  for (const era of ['2025', '2026'])
    if (!paid.some((chain) => chain.era === era)) yield `No client of ${era} paid.`;
  for (const kind of Object.keys(KINDS)) {
    const wanted = kind === 'cancelled task' ? 'cancelled' : 'paid';
    if (!chains.some((chain) => chain.kind === kind && outcomeOf(chain) === wanted))
      yield `No chain of the kind "${kind}" was ${wanted}.`;
  }
}
