import type { Random } from './random.js';

const USERS = ['ada', 'bob', 'cyd', 'dee', 'eli'];

/** By kind: the tool in bank.ts, and the effects that a success stands for. */
export const KINDS = {
  confirm: { tool: 'bank_refund', effects: ['charge'] },
  'confirm, key': { tool: 'bank_transfer', effects: ['charge'], keyed: true },
  memo: { tool: 'bank_checkout', effects: ['charge', 'ship'] },
  'memo, key': { tool: 'bank_keyed_checkout', effects: ['charge', 'ship'], keyed: true },
  'live price': { tool: 'bank_trade', effects: ['charge', 'ship'] },
  'plain task': { tool: 'bank_settle', effects: ['charge'], keyed: true, unasked: true },
  'resumable task': { tool: 'bank_pay_out', effects: ['charge', 'ship'] },
  'task with a question': { tool: 'bank_invoice', effects: ['charge', 'ship'], keyed: true },
  'cancelled task': { tool: 'bank_pay_out', effects: ['charge', 'ship'], cancels: true },
};

export interface Effect {
  order: string;
  name: string;
  user: string;
  amount: number;
  instance: number;
}

export interface Reply {
  status: number;
  result?: any;
  error?: any;
}

/** One user's order: the plan, and the evidence that the judge reads. */
export class Chain {
  readonly order: string;
  readonly user: string;
  readonly stranger: string;
  readonly kind: keyof typeof KINDS;
  readonly plan: { tool: string; effects: string[]; keyed?: boolean; unasked?: boolean; cancels?: boolean };
  readonly era: '2026' | '2025';
  readonly call: { name: string; arguments: object };
  price: number;
  private readonly budget: number;
  private priceChanges: number;

  /** The amounts that the user has agreed to so far. */
  readonly consents = new Set<number>();
  readonly effects: (Effect & { consented: boolean })[] = [];
  /** Everything that the user was sent, the replies to duplicates included. */
  readonly replies: Reply[] = [];
  readonly strangerReplies: Reply[] = [];
  /** Duplicates and other requests that the user does not wait for. */
  readonly background: Promise<unknown>[] = [];
  /** The reply with which it ended, unless it is stuck. */
  last?: Reply;

  constructor(
    index: number,
    readonly random: Random,
  ) {
    this.order = `order-${index}`;
    this.user = USERS[index % USERS.length];
    this.stranger = USERS[(index + 1) % USERS.length];
    this.kind = random.pick(Object.keys(KINDS) as Chain['kind'][]);
    this.plan = KINDS[this.kind];
    this.era = !this.plan.cancels && random.percent(30) ? '2025' : '2026';
    this.price = 10 + random.below(990);
    this.priceChanges = random.pick([0, 0, 1, 2]);
    // Some decline everything, and some agree to the first price only.
    this.budget = random.pick([0, this.price, ...Array(8).fill(Infinity)]);
    // Every user has the same keys, which must not meet.
    const key = `key-${Math.floor(index / USERS.length)}`;
    this.call = { name: this.plan.tool, arguments: { order: this.order, amount: this.price, key } };
    if (this.plan.unasked) this.consents.add(this.price);
  }

  /** The user's answer. The price may rise while they think. */
  decide(message: string) {
    const amount = Number(/^Pay (\d+) /.exec(message)?.[1]);
    if (!amount) return { action: 'accept', content: { confirm: true } };
    if (this.priceChanges-- > 0) this.price += 1000;
    if (amount > this.budget) return { action: 'decline' };
    this.consents.add(amount);
    return { action: 'accept', content: { confirm: true } };
  }
}
