import { randomUUID } from 'node:crypto';
import { Relay } from '../../lib/legacy/relay.js';
import { Streams } from '../../lib/subscriptions/streams.js';
import { Topics } from '../../lib/subscriptions/topics.js';
import { Ledger } from '../retries/ledger.js';
import { startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { NO, OldClient, YES } from './old-client.js';
import { shopProvider } from './shop.js';

const ledger = new Ledger();
let app: TestApp;
let client: OldClient;
let order: string;

beforeAll(async () => {
  app = await startApp({ providers: [shopProvider(ledger)], mcp: { limits: { waitingCalls: 2 } } });
  client = await new OldClient(app.url).initialize();
});
beforeEach(() => void (order = randomUUID()));
afterAll(() => app.close().then(() => ledger.remove()));

it('keeps once, memo and onCommit across two questions', async () => {
  const call = await client.begin('checkout', { order });
  const quote = call.first.params.message.slice(5, -1);
  await client.answer(call.first);
  const second = await call.next();
  expect(ledger.of(order)).toEqual(['reserve']);
  await client.answer(second);
  expect((await call.rest()).text).toBe(`Paid ${quote}.`);
  expect(ledger.of(order)).toEqual(['reserve', 'charge', 'email']);
});

it('relays forms, URLs, sampling and roots', async () => {
  const call = await client.begin('survey');
  await client.answer(call.first, { action: 'accept', content: { name: 'Ada' } });
  const page = await call.next();
  expect(page.params).toMatchObject({ mode: 'url', elicitationId: expect.any(String) });
  await client.answer(page, { action: 'accept' });
  const answers: Record<string, object> = {
    'sampling/createMessage': { role: 'assistant', model: 'm', content: { type: 'text', text: 'Hi' } },
    'roots/list': { roots: [{ uri: 'file:///a' }] },
  };
  for (const question of [await call.next(), await call.next()])
    await client.answer(question, answers[question.method]);
  expect((await call.rest()).text).toBe('Ada,accept,m,file:///a');
});

it('asks a 2025-06-18 client with no mode, from a prompt too', async () => {
  const early = await client.initialize('2025-06-18', { elicitation: {} });
  const prompt = await early.open('prompts/get', { name: 'greet' });
  const question = await prompt.next();
  expect(Object.keys(question.params)).toEqual(['message', 'requestedSchema']);
  await early.answer(question);
  expect((await prompt.rest()).result.messages[0].content.text).toBe('Good day.');
});

it('runs nothing for a client that cannot be asked', async () => {
  const unable = [
    await client.initialize('2025-11-25', {}),
    client.with({ accept: 'application/json' }),
    new OldClient(app.url),
  ];
  for (const caller of unable) {
    expect(await caller.call('refund', { order })).toMatchObject({
      status: 200,
      result: { isError: true },
      text: expect.stringContaining('has to ask a question'),
    });
  }
  expect(ledger.of(order)).toEqual([]);
});

it('stops when the client answers with an error', async () => {
  const call = await client.begin('refund', { order });
  await client.fetch({ id: call.first.id, error: { code: -1, message: 'No.' } });
  expect((await call.rest()).text).toContain('could not answer');
  expect(ledger.of(order)).toEqual([]);
});

it('counts only the first answer', async () => {
  const call = await client.begin('survey');
  await client.answer(call.first, NO);
  await client.answer(await call.next(), NO);
  const [one, two] = [await call.next(), await call.next()];
  const [sample, roots] = one.method === 'roots/list' ? [two, one] : [one, two];
  for (const uri of ['file:///first', 'file:///second']) await client.answer(roots, { roots: [{ uri }] });
  await client.answer(sample, { role: 'assistant', model: 'm', content: { type: 'text', text: 'Hi' } });
  expect((await call.rest()).text).toBe(',decline,m,file:///first');
});

it('ignores state and answers that come with the request', async () => {
  const params = { name: 'refund', arguments: { order } };
  const { result } = await app.wire.send('tools/call', params, { capabilities: { elicitation: {} } });
  const inputResponses = { [Object.keys(result.inputRequests)[0]!]: YES };
  const call = await client.open('tools/call', {
    ...params,
    requestState: result.requestState,
    inputResponses,
  });
  await client.answer(await call.next(), NO);
  await call.rest();
  expect(ledger.of(order)).toEqual([]);
});

it('withdraws the question of a cancelled call', async () => {
  const call = await client.begin('refund', { order });
  await client.cancel(call);
  expect(await call.next()).toMatchObject({
    method: 'notifications/cancelled',
    params: { requestId: call.first.id },
  });
  await client.answer(call.first);
  expect(await call.next()).toBeUndefined();
  expect(ledger.of(order)).toEqual([]);
});

it('adds no listener to the response with each round', async () => {
  let response: any;
  app.app.getHttpServer().once('request', (_request: unknown, raw: unknown) => (response = raw));
  const call = await client.begin('nag');
  const listeners = response.listenerCount('close');
  await client.answer(call.first);
  for (let round = 1; round < 12; round++) {
    const question = await call.next();
    expect(response.listenerCount('close')).toBe(listeners);
    await client.answer(question);
  }
  expect((await call.rest()).text).toBe('Done.');
});

it('caps waiting calls, and keeps nothing of a client that left', async () => {
  const [started, cleared] = [jest.spyOn(global, 'setInterval'), jest.spyOn(global, 'clearInterval')];
  const held = [
    await client.begin('refund', { order }),
    await client.begin('refund', { order }),
    await client.open(),
  ];
  expect((await client.call('refund', { order })).error.message).toContain('2 calls are waiting');
  for (const call of held) call.leave();
  const { app: nest } = app;
  await until(
    () =>
      nest.get(Relay)['waiting'] + nest.get(Streams)['open'].size + nest.get(Topics)['listeners'].size === 0,
  );
  expect(started).toHaveBeenCalled();
  for (const { value } of started.mock.results)
    expect(cleared.mock.calls.some(([timer]) => timer === value)).toBe(true);
  expect(ledger.of(order)).toEqual([]);
  jest.restoreAllMocks();
});

it('gives up on a user who does not answer', async () => {
  const hasty = await startApp({ providers: [shopProvider(ledger)], mcp: { limits: { roundMs: 50 } } });
  const { text } = await (await new OldClient(hasty.url).initialize()).call('refund', { order });
  await hasty.close();
  expect(text).toContain('did not answer');
});
