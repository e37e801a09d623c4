import { Request } from '../retries/bank.js';
import type { Instance } from '../support/instance.js';
import { describeRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { type Fleet, SECRET, startFleet } from './fleet.js';

const NEW_SECRET = 'the-second-secret-of-at-least-32-characters';
const MINUTE = 60_000;

describeRedis('a healthy fleet', () => {
  let fleet: Fleet;
  let a: Instance,
    b: Instance,
    c: Instance,
    rotated: Instance,
    ahead: Instance,
    behind: Instance,
    alone: Instance;

  beforeAll(async () => {
    // No lease is renewed or lost, however busy the machine is.
    fleet = await startFleet({ leaseMs: 10 * MINUTE, storeTimeoutMs: MINUTE });
    [a, b, c, rotated, ahead, behind, alone] = await Promise.all([
      fleet.add(),
      fleet.add(),
      fleet.add({ SECRETS: `${SECRET},${NEW_SECRET}` }),
      fleet.add({ SECRETS: `${NEW_SECRET},${SECRET}` }),
      fleet.add({ SKEW_MS: String(120 * MINUTE) }),
      fleet.add({ SKEW_MS: String(-120 * MINUTE) }),
      fleet.add({ REDIS_URL: undefined }),
    ]);
  }, 3 * MINUTE);
  afterAll(() => fleet.stop());

  /** Sends copies over three instances, and gives the one result that all of them got. */
  async function storm(request: Request, copies: number) {
    const replies = await Promise.all(
      Array.from({ length: copies }, (_, n) => request.send([a, b, c][n % 3]!)),
    );
    for (const reply of replies) expect([reply.error, reply.result]).toEqual([undefined, replies[0]!.result]);
    return replies[0]!;
  }

  test('4: a chain moves between instances that seal with different secrets', async () => {
    const start = Request.to('notify');
    const last = await (await start.agreed(c)).agreed(rotated);
    const { result } = await last.send(c);
    expect(result.structuredContent.receipt).toBeDefined();
    expect((await last.send(rotated)).result).toEqual(result);
    expect(fleet.ledger.of(start.order)).toEqual(['email', 'sms']);
  });

  test('4: an instance without the new secret refuses, and spoils nothing', async () => {
    const confirmed = await Request.to('refund').agreed(rotated);
    expect((await confirmed.send(a)).error.message).toContain('Invalid requestState');
    expect((await confirmed.send(c)).text).toContain('receipt');

    const keyed = Request.to('transfer');
    const { result } = await keyed.send(rotated);
    expect((await keyed.send(a)).error.message).toContain('a secret that this instance lacks');
    expect((await keyed.send(c)).result).toEqual(result);
    expect([confirmed, keyed].map(({ order }) => fleet.ledger.of(order))).toEqual([['move'], ['move']]);
  });

  test('5: a clock that is ahead refuses, and one that is behind replays', async () => {
    const request = await Request.to('refund').agreed(a);
    expect((await request.send(ahead)).error.message).toContain('expired');
    const { result } = await request.send(a);
    expect((await request.send(behind)).result).toEqual(result);
    expect(fleet.ledger.of(request.order)).toEqual(['move']);
  });

  test('5: a state that outlives its record by a slow clock is refused', async () => {
    const request = await Request.to('refund').agreed(a);
    await request.send(a);
    for (const key of await fleet.redis.client.keys('*')) await fleet.redis.client.pexpire(key, 0);
    expect((await request.send(behind)).error.message).toContain('lost the record');
    expect(fleet.ledger.of(request.order)).toEqual(['move']);
  });

  test('5, 15: of two confirmations that skewed clocks gave out for one key, one counts', async () => {
    const start = Request.to('payout');
    const first = await start.agreed(a);
    const second = await start.agreed(ahead);
    expect((await first.send(a)).error.message).toContain('out of date');
    expect((await second.send(a)).text).toContain('receipt');
    expect(fleet.ledger.of(start.order)).toEqual(['move']);
  });

  test.each([
    ['refund', ['move']],
    ['checkout', ['charge', 'ship']],
  ])('7: 100 concurrent duplicates of %s over three instances run once', async (tool, effects) => {
    const request = await Request.to(tool).agreed(a);
    const { result } = await storm(request, 100);
    expect(result.structuredContent.receipt).toBeDefined();
    expect((await request.send(b)).result).toEqual(result);
    expect(fleet.ledger.of(request.order)).toEqual(effects);
  });

  test('7, 14: duplicates of a middle round get one state, and hooks run once, in order', async () => {
    const middle = await Request.to('notify').agreed(a);
    const last = middle.answer(await storm(middle, 12));
    expect(fleet.ledger.of(last.order)).toEqual([]);
    await storm(last, 12);
    expect(fleet.ledger.of(last.order)).toEqual(['email', 'sms']);
  });

  test('7: a process without the record refuses and names the cure', async () => {
    const request = await Request.to('refund').agreed(a);
    expect((await request.send(alone)).error.message).toContain('need McpRedisModule');
    expect(fleet.ledger.of(request.order)).toEqual([]);
    expect((await (await Request.to('balance').agreed(a)).send(alone)).text).toBe('Shown.');
  });

  test('8: other answers are refused during and after the round, and junk does not count', async () => {
    const start = Request.to('refund');
    const question = await start.send(a);
    const [yes, no] = [start.answer(question), start.answer(question, 'decline')];
    const move = fleet.ledger.hold(start.order, 'move');
    const running = yes.send(a);
    await move.reached();
    expect((await no.send(b)).error.message).toContain('other answers');
    move.release();
    const { result } = await running;
    expect((await no.send(b)).error.message).toContain('other answers');
    const padded = new Request({ ...yes.params, inputResponses: { ...yes.params.inputResponses, junk: {} } });
    expect((await padded.send(c)).result).toEqual(result);
    expect(fleet.ledger.of(start.order)).toEqual(['move']);
  });

  test('8: a refusal cannot be turned into consent', async () => {
    const start = Request.to('refund');
    const question = await start.send(a);
    await start.answer(question, 'decline').send(b);
    expect((await start.answer(question).send(c)).error.message).toContain('other answers');
    expect(fleet.ledger.of(start.order)).toEqual([]);
  });

  test('9: an earlier state does not rewind the call', async () => {
    const middle = await Request.to('notify').agreed(a);
    const last = await middle.agreed(b);
    const { result } = await last.send(c);
    expect((await middle.send(a)).error.message).toContain('out of date');
    expect((await last.send(a)).result).toEqual(result);
    expect(fleet.ledger.of(last.order)).toEqual(['email', 'sms']);
  });

  test('10: charge, throw, retry charges once', async () => {
    const request = await Request.to('checkout', { fault: 'handler' }).agreed(a);
    expect((await request.send(b)).text).toBe('The warehouse is busy.');
    expect((await request.send(c)).text).toContain('receipt');
    expect(fleet.ledger.of(request.order)).toEqual(['charge', 'throw', 'ship']);
  });

  test.each([
    ['a step', 'checkout', 'charge'],
    ['an unedited method', 'refund', 'move'],
  ])('10: the failure of %s is replayed', async (_name, tool, effect) => {
    const request = await Request.to(tool, { fault: 'card' }).agreed(a);
    const { text, error } = await request.send(b);
    expect(text ?? error.message).toMatch(/card/i);
    expect(await request.send(c)).toMatchObject({ text, error });
    expect(fleet.ledger.of(request.order)).toEqual([effect]);
  });

  test('11: a step outlasts a disconnect, and a retry that waited for it finishes the call', async () => {
    const request = await Request.to('checkout', { fault: 'disconnect' }).agreed(a);
    const charge = fleet.ledger.hold(request.order, 'charge');
    const client = new AbortController();
    const first = request.send(a, { signal: client.signal });
    await charge.reached();
    client.abort();
    await expect(first).rejects.toThrow();
    const before = await roundTrips();
    const retry = request.send(b);
    await until(async () => (await roundTrips()) > before);
    charge.release();
    expect((await retry).text).toContain('receipt');
    expect(fleet.ledger.of(request.order)).toEqual(['charge', 'left', 'ship']);
  });

  test('15: duplicates of a first round run once under a key, which other arguments cannot have', async () => {
    const request = Request.to('transfer');
    const { result } = await storm(request, 30);
    expect((await request.with({ amount: 999 }).send(b)).text).toContain('other arguments');
    expect((await request.send(c)).result).toEqual(result);
    expect(fleet.ledger.of(request.order)).toEqual(['move']);
  });

  test('15: a confirmed call that is started afresh under its key gets the result', async () => {
    const start = Request.to('payout');
    const { result } = await storm(start.answer(await storm(start, 9)), 9);
    expect((await start.send(b)).result).toEqual(result);
    expect(fleet.ledger.of(start.order)).toEqual(['move']);
  });

  test('15: a confirmation that expired unanswered leaves its key free', async () => {
    const start = Request.to('payout');
    const stale = await start.agreed(a);
    expect((await start.with({ amount: 20 }).send(a)).text).toContain('other arguments');
    expect((await (await start.with({ amount: 20 }).agreed(ahead)).send(a)).text).toContain('"amount":20');
    expect((await stale.send(a)).error.message).toContain('out of date');
    expect(fleet.ledger.of(start.order)).toEqual(['move']);
  });

  test('nothing in Redis is readable, and everything expires', async () => {
    const { client } = fleet.redis;
    await fleet.redis.flush();
    const requests = [await Request.to('checkout').agreed(a), Request.to('transfer')];
    const secrets = [
      'checkout',
      'charge',
      'transfer',
      'amount',
      'accept',
      ...requests.map(({ order }) => order),
    ];
    for (const request of requests) secrets.push((await request.send(b)).result.structuredContent.receipt);
    const keys = await client.keys('*');
    expect(keys).toHaveLength(2);
    for (const key of keys) {
      expect(await client.pttl(key)).toBeGreaterThan(0);
      const texts = [key, ...Object.entries(await client.hgetall(key)).flat()];
      const decoded = texts.flatMap((text) =>
        [0, 1, 2, 3].map((n) => Buffer.from(text.slice(n), 'base64url')),
      );
      for (const secret of secrets) expect([...texts, ...decoded].join()).not.toContain(secret);
    }
  });

  async function roundTrips() {
    const stats = await fleet.redis.client.info('commandstats');
    return [...stats.matchAll(/cmdstat_eval(?:sha)?:calls=(\d+)/g)].reduce(
      (sum, [, calls]) => sum + Number(calls),
      0,
    );
  }

  test.each([
    ['refund', 2, 2],
    ['checkout', 2, 2 + 2 * 2],
    ['balance', 0, 0],
  ])('%s takes %i and then %i round trips to Redis', async (tool, ...expected) => {
    const monitor = await fleet.redis.client.monitor();
    const commands: string[] = [];
    monitor.on('monitor', (_time, [name]: string[], source) => source !== 'lua' && commands.push(name!));
    const count = async () => {
      await fleet.redis.client.echo('end');
      await until(() => commands.at(-1) === 'echo');
      return commands.splice(0).length - 1;
    };
    try {
      const request = await Request.to(tool).agreed(a);
      const first = await count();
      expect((await request.send(b)).text).toMatch(/receipt|Shown/);
      expect([first, await count()]).toEqual(expected);
    } finally {
      monitor.disconnect();
    }
  });
});
