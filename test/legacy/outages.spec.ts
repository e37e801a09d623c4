import { RequestStateStore } from 'nest-mcp-kit';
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
});
