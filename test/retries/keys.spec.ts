import { RequestStateStore } from 'nest-mcp-kit';
import { startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { bankProviders, Request } from './bank.js';
import { Ledger } from './ledger.js';

const ledger = new Ledger();
let app: TestApp;
let store: RequestStateStore;

beforeAll(async () => {
  app = await startApp({ providers: bankProviders(ledger) });
  store = app.app.get(RequestStateStore);
});
afterEach(() => jest.restoreAllMocks());
afterAll(async () => {
  await app.close();
  ledger.remove();
});

test('15: invalid arguments leave the key free', async () => {
  const invalid = Request.to('transfer', { amount: 0 });
  expect((await invalid.send(app)).result.isError).toBe(true);
  expect((await invalid.with({ amount: 5 }).send(app)).text).toContain('receipt');
  expect(ledger.of(invalid.order)).toEqual(['move']);
});

test.each([10, 20])('15: a declined confirmation leaves the key free, for the amount %i', async (amount) => {
  const start = Request.to('payout');
  await start.answer(await start.send(app), 'decline').send(app);
  const agreed = await start.with({ amount }).agreed(app);
  expect(ledger.of(start.order)).toEqual([]);
  expect((await agreed.send(app)).text).toContain('receipt');
  expect(ledger.of(start.order)).toEqual(['move']);
});

test('15: a key belongs to one caller and one tool', async () => {
  const request = Request.to('transfer');
  for (const key of ['one', 'two', 'one']) await request.send(app, { headers: { 'x-api-key': key } });
  expect(ledger.of(request.order)).toEqual(['move', 'move']);
  const other = await Request.to('reserve', { order: request.order }).send(app, {
    headers: { 'x-api-key': 'one' },
  });
  expect(other.text).toBe('Done.');
});

test('15: a method is not entered after a time-out has left its key free', async () => {
  const request = Request.to('hurried');
  const pipe = ledger.hold(request.order, 'pipe');
  expect((await request.send(app)).result.isError).toBe(true);
  pipe.release();
  await until(() => ledger.of(request.order).includes('piped'));
  expect(ledger.of(request.order)).toEqual(['pipe', 'piped']);
  await until(
    async () =>
      (await request.send(app)).text?.includes('receipt') || ledger.of(request.order).includes('move'),
  );
  expect(ledger.of(request.order).filter((event) => event === 'move')).toHaveLength(1);
});

test('13, 15: a question that could not be recorded leaves the key free', async () => {
  const start = Request.to('payout');
  jest.spyOn(store, 'write').mockRejectedValueOnce(new Error('Down.'));
  expect((await start.send(app)).status).toBe(503);
  expect((await (await start.agreed(app)).send(app)).text).toContain('receipt');
});

test('15: the mark that a refused request could not remove does not block the key', async () => {
  const request = Request.to('transfer');
  const { result } = await request.send(app);
  jest.spyOn(store, 'abandon').mockRejectedValueOnce(new Error('Down.'));
  expect((await request.with({ amount: 999 }).send(app)).text).toContain('other arguments');
  expect((await request.send(app)).result).toEqual(result);
});

test('13: a lost record that its key has made again does not take an old state', async () => {
  const claim = jest.spyOn(store, 'claim');
  const start = Request.to('payout');
  const agreed = await start.agreed(app);
  await agreed.send(app);
  const [id] = claim.mock.calls[0]!;
  await store.claim(id, { holder: 'test', leaseMs: 1000, ttlMs: 1000 });
  await store.write(id, { holder: 'test', fields: {}, leaseMs: 0, ttlMs: 0 });
  jest.spyOn(store, 'write').mockRejectedValueOnce(new Error('Down.'));
  await start.send(app);
  expect((await agreed.send(app)).error.message).toContain('no record');
  expect(ledger.of(start.order)).toEqual(['move']);
});

test.each(['handler', 'result'])('14: no hook runs when the %s fails', async (fault) => {
  const last = await (await Request.to('notify', { fault }).agreed(app)).agreed(app);
  expect((await last.send(app)).result.isError).toBe(true);
  expect(ledger.of(last.order)).toEqual([]);
});
