import { Chain, KINDS } from './chain.js';
import { judge } from './judge.js';
import { Random } from './random.js';

const said = (text: string) => ({ status: 200, result: { content: [{ text }] } });
const task = (status: string, rest = {}) => ({ status: 200, result: { taskId: 'one', status, ...rest } });
const PAID = said('Paid 10 for order-0 by ada.');
const CHARGE = { order: 'order-0', name: 'charge', user: 'ada', amount: 10, instance: 0, consented: true };

function rulesBrokenBy(evidence: Partial<Chain>) {
  const sound = { kind: 'confirm', plan: KINDS.confirm, effects: [CHARGE], replies: [PAID], last: PAID };
  return judge(Object.assign(new Chain(0, new Random('judge')), sound, evidence)).map(([rule]) => rule);
}

describe("the chaos run's judge", () => {
  it('passes a sound payment', () => expect(rulesBrokenBy({})).toEqual([]));

  it.each<[string, Partial<Chain>]>([
    ['effect twice', { effects: [CHARGE, CHARGE] }],
    ['effect without consent', { effects: [{ ...CHARGE, consented: false }] }],
    ['effect without consent', { effects: [{ ...CHARGE, user: 'bob' }] }],
    ['effect of a declined call', { replies: [said('Declined order-0.')] }],
    ['success without its effect', { effects: [{ ...CHARGE, amount: 11 }] }],
    ['success without its effect', { effects: [], replies: [task('completed', PAID)] }],
    ['reply to the wrong caller', { replies: [said('Paid 10 for order-1 by ada.')] }],
    ['reply to the wrong caller', { replies: [said('Paid 10 for order-0 by bob.')] }],
    ['reply to the wrong caller', { strangerReplies: [task('working')] }],
    ['two tasks for one call', { replies: [task('working'), task('working', { taskId: 'two' })] }],
    ['task lost', { replies: [{ status: 200, error: { message: 'Task not found.' } }] }],
    ['task lost', { replies: [task('failed', { statusMessage: 'The worker stopped.' })] }],
    ['finished task changed', { replies: [task('cancelled'), task('completed')] }],
    ['hook without success', { replies: [task('cancelled')], effects: [{ ...CHARGE, name: 'receipt' }] }],
    ['stuck', { last: undefined }],
    ['undocumented ending', { last: said('Internal error') }],
  ])('finds: %s (%#)', (rule, evidence) => expect(rulesBrokenBy(evidence)).toEqual([rule]));
});
