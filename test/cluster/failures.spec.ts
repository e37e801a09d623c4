import { Request } from '../retries/bank.js';
import type { Instance } from '../support/instance.js';
import { describeRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { type Fleet, startFleet } from './fleet.js';

describeRedis('a fleet in trouble', () => {
  let fleet: Fleet;
  let a: Instance, b: Instance, doomed: Instance;

  beforeAll(async () => {
    fleet = await startFleet({ leaseMs: 1000, storeTimeoutMs: 1500 });
    [a, b, doomed] = await Promise.all([fleet.add(), fleet.add(), fleet.add()]);
  }, 180_000);
  afterAll(() => fleet.stop());

  /** Sends a request, and resolves while its handler is held inside `event`. */
  async function stuckIn(event: string, request: Request, instance: Instance) {
    const hold = fleet.ledger.hold(request.order, event);
    const reply = request.send(instance);
    reply.catch(() => {});
    await hold.reached();
    return { request, reply, release: hold.release };
  }

  /** Retries as a client is told to, for as long as the answer is 503. */
  const outcomeOf = (request: Request, instance: Instance) =>
    until(async () => {
      const reply = await request.send(instance);
      return reply.status !== 503 && reply;
    }) as ReturnType<Request['send']>;

  const recovered = () => Promise.all([a, b].map((instance) => outcomeOf(Request.to('transfer'), instance)));

  describe('after SIGKILL', () => {
    const requests: Record<string, Request> = {};

    beforeAll(async () => {
      const resumed = await Request.to('flaky').agreed(a);
      expect((await resumed.send(a)).error.message).toBe('No quote.');
      const victims = {
        step: ['charge', await Request.to('checkout').agreed(a)],
        confirmed: ['move', await Request.to('refund').agreed(a)],
        keyed: ['move', Request.to('transfer')],
        both: ['move', await Request.to('payout').agreed(a)],
        resumed: ['move', resumed],
        idempotent: ['reserve', Request.to('reserve')],
        hook: ['email', await (await Request.to('notify').agreed(a)).agreed(a)],
      } as const;
      const releases = [];
      for (const [name, [event, request]] of Object.entries(victims)) {
        requests[name] = request;
        releases.push((await stuckIn(event, request, doomed)).release);
      }
      await doomed.kill();
      for (const release of releases) release();
    });

    test.each([
      ['step', ['charge']],
      ['confirmed', ['move']],
      ['keyed', ['move']],
      ['both', ['move']],
      ['resumed', ['quote', 'quote', 'quote', 'move']],
    ])('12: the outcome is unknown, and stays so (%s)', async (name, effects) => {
      for (const instance of [a, b, a])
        expect((await outcomeOf(requests[name]!, instance)).text).toContain('Outcome unknown');
      expect(fleet.ledger.of(requests[name]!.order)).toEqual(effects);
    });

    test.each(['keyed', 'both', 'resumed', 'idempotent'])(
      '12, 15: the key is not free (%s)',
      async (name) => {
        expect((await outcomeOf(requests[name]!.with({ amount: 999 }), b)).text).toContain('other arguments');
      },
    );

    test('12: an idempotent step runs again with the same key', async () => {
      const request = requests.idempotent!;
      for (const instance of [a, b]) expect((await outcomeOf(request, instance)).text).toBe('Done.');
      const [first, ...others] = fleet.ledger.of(request.order);
      expect(others).toEqual([first]);
      const another = Request.to('reserve');
      await outcomeOf(another, a);
      expect(fleet.ledger.of(another.order)).not.toEqual([first]);
    });

    test('14: the result stands, and no hook runs again', async () => {
      expect((await outcomeOf(requests.hook!, b)).text).toContain('receipt');
      expect(fleet.ledger.of(requests.hook!.order)).toEqual(['email']);
    });
  });

  test.each([
    ['checkout', 'charge', /lost its hold|unavailable/],
    ['refund', 'move', /receipt/],
  ])('12, 13: a holder that wakes from SIGSTOP inside %s cannot write', async (tool, event, late) => {
    const { request, reply, release } = await stuckIn(event, await Request.to(tool).agreed(a), a);
    a.pause();
    release();
    const takeover = await outcomeOf(request, b).finally(a.resume);
    expect(takeover.text).toContain('Outcome unknown');
    const { text, error } = await reply;
    expect(text ?? error.message).toMatch(late);
    expect((await outcomeOf(request, b)).text).toContain('Outcome unknown');
    expect(fleet.ledger.of(request.order)).toEqual([event]);
  });

  test('7: a slow call keeps its lease, and a duplicate is told to come back', async () => {
    const { request, reply, release } = await stuckIn('move', Request.to('transfer'), a);
    expect((await request.send(b)).error.message).toContain('still running');
    release();
    const { result } = await reply;
    expect((await outcomeOf(request, b)).result).toEqual(result);
    expect(fleet.ledger.of(request.order)).toEqual(['move']);
  });

  async function expectClosed(requests: Request[]) {
    const replies = await Promise.all(requests.map((request) => request.send(a)));
    for (const { status, error } of replies)
      expect([status, error.message]).toEqual([503, expect.stringContaining('unavailable')]);
    expect(requests.flatMap(({ order }) => fleet.ledger.of(order))).toEqual([]);
    expect((await a.wire.call('plain')).text).toBe('Plain.');
    expect((await (await Request.to('balance').agreed(a)).send(b)).text).toBe('Shown.');
  }

  test('13: a paused Redis fails closed, and claims that arrive late do no harm', async () => {
    const requests = [await Request.to('refund').agreed(a), Request.to('transfer')];
    fleet.redis.pause();
    await expectClosed(requests).finally(() => fleet.redis.resume());
    for (const request of requests) {
      expect((await outcomeOf(request, b)).text).toContain('receipt');
      expect(fleet.ledger.of(request.order)).toEqual(['move']);
    }
  });

  test('13: a step that ends while Redis is paused is not repeated', async () => {
    const { request, reply, release } = await stuckIn('charge', await Request.to('checkout').agreed(a), a);
    fleet.redis.pause();
    release();
    expect((await reply.finally(() => fleet.redis.resume())).status).toBe(503);
    await recovered();
    expect((await outcomeOf(request, b)).text).toContain('receipt');
    expect(fleet.ledger.of(request.order)).toEqual(['charge', 'ship']);
  });

  test('13: a flush stops the running call and refuses its retry', async () => {
    const { request, reply, release } = await stuckIn('charge', await Request.to('checkout').agreed(a), a);
    await fleet.redis.flush();
    release();
    expect((await reply).status).toBe(503);
    expect((await outcomeOf(request, b)).error.message).toContain('lost the record');
    expect(fleet.ledger.of(request.order)).toEqual(['charge']);
  });

  test('13: a Redis that is down fails closed, and instances recover by themselves', async () => {
    const confirmed = await Request.to('refund').agreed(a);
    await fleet.redis.kill();
    await expectClosed([confirmed, Request.to('transfer')]).finally(() => fleet.redis.restart());
    for (const { text } of await recovered()) expect(text).toContain('receipt');
    expect((await outcomeOf(confirmed, b)).error.message).toContain('lost the record');
    expect(fleet.ledger.of(confirmed.order)).toEqual([]);
  });
});
