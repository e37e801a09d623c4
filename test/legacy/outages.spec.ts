import { McpRegistry, RequestStateStore } from 'nest-mcp-kit';
import { z } from 'zod';
import { Streams } from '../../lib/subscriptions/streams.js';
import { Ledger } from '../retries/ledger.js';
import { startApp, type TestApp } from '../support/app.js';
import { OldClient } from './old-client.js';
import { shopProvider } from './shop.js';

let ledger: Ledger;
let app: TestApp;
let client: OldClient;

beforeEach(async () => {
  ledger = new Ledger();
  app = await startApp({ providers: [shopProvider(ledger)] });
  client = await new OldClient(app.url).initialize();
});
afterEach(() => app.close().then(() => ledger.remove()));

async function restart(mcp: object) {
  await app.close();
  app = await startApp({ providers: [shopProvider(ledger)], mcp });
  client = await new OldClient(app.url).initialize();
}

describe('a 2025-era client, whose repeated request would be a second call', () => {
  it.each([
    ['is down', () => Promise.reject(new Error('Down'))],
    ['has given the lease to another', () => Promise.resolve(false)],
  ])('is not told to repeat it when, after a charge, the store %s', async (_, fail) => {
    const store = app.app.get(RequestStateStore);
    const write = store.write.bind(store);
    jest
      .spyOn(store, 'write')
      .mockImplementation((...args) => (ledger.of('a').includes('charge') ? fail() : write(...args)));
    const call = await client.begin('checkout', { order: 'a' });
    await client.answer(call.first);
    await client.answer(await call.next());
    const { result, text } = await call.rest();
    expect([result.isError, text]).toEqual([true, expect.stringMatching(/^Outcome unknown/)]);
    expect(ledger.of('a')).toEqual(['reserve', 'charge']);
  });

  it('is told to repeat it when a shutdown comes before the first question', async () => {
    app.app.get(Streams).closeAll();
    const { error } = await client.call('refund', { order: 'a' });
    expect(error.message).toBe('This instance is shutting down. Send the request again.');
  });

  it('is not told to repeat it when that shutdown comes after a step', async () => {
    app.app.get(Streams).closeAll();
    const { result, text } = await client.call('checkout', { order: 'a' });
    expect([result?.isError, text]).toEqual([true, expect.stringMatching(/^Outcome unknown/)]);
    expect(ledger.of('a')).toEqual(['reserve']);
  });

  it('gets no 404 for a lost session after a step, since hosts then send the call again', async () => {
    const lost = client.with({ 'mcp-session-id': 'gone' });
    expect((await lost.call('refund', { order: 'b' })).status).toBe(404);
    const { status, text } = await lost.call('checkout', { order: 'a' });
    expect([status, text]).toEqual([200, expect.stringMatching(/Reconnect.*may have taken effect/)]);
  });

  it('has no session if the end of its id is altered, even just after the real id was used', async () => {
    await client.send('ping');
    const altered = client.with({
      'mcp-session-id': `${client.headers['mcp-session-id']!.slice(0, -8)}AAAAAAAA`,
    });
    expect((await altered.call('refund', { order: 'b' })).status).toBe(404);
  });

  it('is not told that nothing was done when, after a step, it cannot be asked', async () => {
    const mute = await new OldClient(app.url).initialize('2025-11-25', {});
    expect((await mute.call('refund', { order: 'b' })).text).toMatch(/not carried out/);
    expect((await mute.call('checkout', { order: 'a' })).text).toMatch(/may have taken effect/);
  });

  it('is not told to try later when, after a step, too many calls are waiting', async () => {
    await restart({ limits: { waitingCalls: 1 } });
    await client.begin('refund', { order: 'b' });
    expect((await client.call('checkout', { order: 'a' })).text).toMatch(/^Outcome unknown/);
  });

  it('is told to try later when an idempotency key keeps the step from running again', async () => {
    await restart({ limits: { waitingCalls: 1 }, principal: () => 'ann' });
    await app.app.get(McpRegistry).addTool(
      {
        name: 'book',
        description: 'Has a key.',
        input: z.object({ order: z.string() }),
        idempotencyKey: 'order',
      },
      async ({ order }, ctx) => {
        await ctx.once('reserve', () => ledger.write(order, 'reserve'));
        return ctx.confirm('pay', 'Pay?');
      },
    );
    const other = await client.begin('refund', { order: 'b' });
    expect((await client.call('book', { order: 'a' })).error.message).toMatch(/Try again later/);
    await client.answer(other.first);
    await other.rest();

    const again = await client.begin('book', { order: 'a' });
    await client.answer(again.first);
    expect([(await again.rest()).text, ledger.of('a')]).toEqual(['true', ['reserve']]);
  });
});
