import fc from 'fast-check';
import { accept, callTool, YES } from '../elicitation/dialogue.js';
import { OldClient } from '../legacy/old-client.js';
import { VERSION } from '../support/wire.js';
import { TaskClient } from '../tasks/harness.js';
import { damage, expectWellFormed, forAll, INHERITED, json, tampering } from './property.js';
import { OLD, useShop } from './shop.js';

const { t, post, send, received } = useShop();
const LINE = accept({ sku: 'a', count: 1 });
const PAY = { name: 'pay', arguments: { amount: 5 } };

const forgeries = (genuine: string) =>
  fc.oneof(
    tampering.map((tamper) => tamper(genuine)),
    json.filter((value) => value !== null),
  );

function expectOnlyValidLines() {
  for (const { action, content } of received()) {
    if (action !== 'accept') expect(content).toBeUndefined();
    else expect({ ...content }).toEqual({ sku: expect.any(String), count: expect.any(Number) });
  }
}

describe('a current client', () => {
  const stateOf = async (params: object) => (await send(VERSION, 'tools/call', params)).result.requestState;

  it('cannot go on with an altered requestState', async () => {
    const genuine = await stateOf(PAY);
    const resume = (requestState: unknown) =>
      send(VERSION, 'tools/call', { ...PAY, requestState, inputResponses: { confirm: YES } });
    await forAll(forgeries(genuine), async (forged) =>
      expect((await resume(forged)).error.code).toBe(-32602),
    );
    expect(received()).toEqual([]);
    await resume(genuine);
    expect(received()).toEqual([5]);
  });

  it('pays only if its inputResponses say yes', () =>
    forAll(damage, async (spoil) => {
      const inputResponses = spoil({ confirm: YES });
      await send(VERSION, 'tools/call', { ...PAY, requestState: await stateOf(PAY), inputResponses });
      const { action, content } = inputResponses?.confirm ?? {};
      expect(received()).toEqual(action === 'accept' && content?.confirm === true ? [5] : []);
    }));

  it('gets only a valid form to the method', () =>
    forAll(damage, async (spoil) => {
      const params = { name: 'ask', arguments: { key: 'line' } };
      const inputResponses = spoil({ line: LINE });
      await send(VERSION, 'tools/call', { ...params, requestState: await stateOf(params), inputResponses });
      expectOnlyValidLines();
    }));

  it('gets a well-formed answer to any update of a task', () =>
    forAll(
      damage,
      async (spoil) => {
        const client = new TaskClient(t);
        const taskId = await client.start('later', { key: 'now' });
        await client.asking(taskId, 'now');
        await send(VERSION, 'tasks/update', { taskId, inputResponses: spoil({ now: YES }) });
        expect((await send(VERSION, 'tasks/get', { taskId })).result.status).not.toBe('failed');
        await client.cancel(taskId);
      },
      0.25,
    ));
});

describe('a 2025-era client', () => {
  let client: OldClient;
  beforeAll(async () => void (client = await new OldClient(t.url).initialize()));

  it('has no session under an altered id', () =>
    forAll(tampering, async (tamper) => {
      const headers = { 'mcp-session-id': tamper(client.headers['mcp-session-id']!) };
      expect((await send(OLD, 'logging/setLevel', { level: 'info' }, headers)).status).toBe(404);
    }));

  it('cannot answer under an altered question id', async () => {
    const call = await client.begin('pay', { amount: 5 });
    const headers = { ...client.headers, 'content-type': 'application/json' };
    await forAll(forgeries(call.first.id), async (id) => {
      expect((await post(JSON.stringify({ jsonrpc: '2.0', id, result: YES }), headers)).status).toBe(400);
    });
    expect(received()).toEqual([]);
    await client.answer(call.first);
    expect((await call.rest()).text).toBe('taken');
  });

  it('gets only a valid form to the method', () =>
    forAll(
      damage,
      async (spoil) => {
        const call = await client.begin('ask', { key: 'line' });
        expect(await client.answer(call.first, spoil(LINE))).toBe(202);
        let message = await call.next();
        if (message.method) {
          await client.answer(message, LINE);
          message = await call.next();
        }
        expectWellFormed(message);
        expectOnlyValidLines();
      },
      0.5,
    ));
});

describe.each(INHERITED)('a question with the key %s', (key) => {
  it('is asked until it is answered', async () => {
    const again = await (await callTool(t, 'ask', { key })).answer({});
    expect(Object.keys(again.asked)).toEqual([key]);
    await again.answer({ [key]: LINE });
    expect(received()).toEqual([LINE]);
  });

  it('is put to a 2025-era client', async () => {
    const client = await new OldClient(t.url).initialize();
    const call = await client.begin('ask', { key });
    await client.answer(call.first, LINE);
    await call.rest();
    expect(received()).toEqual([LINE]);
  });

  it('is asked by a task', async () => {
    const client = new TaskClient(t);
    const taskId = await client.start('later', { key });
    await client.when(taskId, ({ inputRequests = {} }) => Object.hasOwn(inputRequests, key));
    await client.update(taskId, { [key]: YES });
    expect((await client.ended(taskId)).result.content[0].text).toBe('true');
  });
});
