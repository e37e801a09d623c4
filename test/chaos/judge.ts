import type { Chain, Reply } from './chain.js';
import { isTransient, textOf } from './network.js';

export type Violation = [rule: string, detail: string];

const FINISHED = ['completed', 'failed', 'cancelled'];

const OUTCOMES: [RegExp, string][] = [
  [/^Paid /, 'paid'],
  [/^Declined |did not confirm/, 'declined'],
  [/^Outcome unknown/, 'unknown'],
  [/^Cancelled by the client/, 'cancelled'],
  [/^The worker that ran this task stopped|^The instance that ran this task shut down/, 'worker lost'],
];

/** What a reply tells the user, be it a call's or a task's. */
export const messageOf = (reply: Reply): string =>
  textOf(reply) || textOf({ ...reply, ...reply.result }) || (reply.result?.statusMessage ?? '');

const meaningOf = (reply: Reply) => OUTCOMES.find(([text]) => text.test(messageOf(reply)))?.[1];

export const outcomeOf = ({ last }: Chain) => (last ? (meaningOf(last) ?? 'error') : 'stuck');

function* judgeEffects({ effects, user }: Chain): Generator<Violation> {
  for (const [index, { name, amount, consented, user: payer }] of effects.entries()) {
    if (effects.findIndex((effect) => effect.name === name) < index) yield ['effect twice', name];
    if (!consented || payer !== user) yield ['effect without consent', `${name} of ${amount} by ${payer}`];
  }
}

function* judgeReplies({
  replies,
  strangerReplies,
  effects,
  order,
  user,
  plan,
}: Chain): Generator<Violation> {
  for (const reply of replies) {
    const message = messageOf(reply);
    const orders = JSON.stringify(reply).match(/(?<= )order-\d+/g) ?? [];
    const [, amount, payer = user] = /^Paid (\d+) .* by (\w+)/.exec(message) ?? [];
    if (payer !== user || orders.some((named) => named !== order))
      yield ['reply to the wrong caller', JSON.stringify(reply)];
    const isBooked = (name: string) =>
      effects.some((effect) => effect.name === name && effect.amount === +amount);
    if (amount && !plan.effects.every(isBooked)) yield ['success without its effect', message];
    if (meaningOf(reply) === 'declined' && effects.length > 0) yield ['effect of a declined call', message];
  }
  for (const reply of strangerReplies)
    if (!reply.error && !isTransient(reply)) yield ['reply to the wrong caller', JSON.stringify(reply)];
}

function* judgeTask({ replies, effects, kind }: Chain): Generator<Violation> {
  const tasks = replies.map(({ result }) => result).filter((result) => result?.taskId);
  if (new Set(tasks.map(({ taskId }) => taskId)).size > 1) yield ['two tasks for one call', ''];
  if (replies.some((reply) => /^Task not found/.test(textOf(reply)))) yield ['task lost', 'not found'];
  const endings = new Set(tasks.map(({ status }) => status).filter((status) => FINISHED.includes(status)));
  if (endings.size > 1) yield ['finished task changed', [...endings].join(', ')];
  if (!endings.has('completed') && endings.size > 0 && effects.some(({ name }) => name === 'receipt'))
    yield ['hook without success', [...endings].join(', ')];
  const failure = tasks.find(({ status }) => status === 'failed')?.statusMessage;
  if (failure && kind !== 'plain task' && !/on each of \d attempts/.test(failure))
    yield ['task lost', `resumable, but: ${failure}`];
}

/** Compares what the user agreed to and was told with what the ledger booked. */
export function judge(chain: Chain): Violation[] {
  const violations = [...judgeEffects(chain), ...judgeReplies(chain), ...judgeTask(chain)];
  if (!chain.last) violations.push(['stuck', JSON.stringify(chain.replies.at(-1))]);
  else if (outcomeOf(chain) === 'error') violations.push(['undocumented ending', messageOf(chain.last)]);
  return violations;
}
