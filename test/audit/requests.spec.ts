import { AuditTrail } from 'nest-mcp-kit/extension';
import { callTool, YES } from '../elicitation/dialogue.js';
import { OldClient } from '../legacy/old-client.js';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import type { Wire } from '../support/wire.js';
import { Bank, Gate, Recorder, SIGNED_IN, SignIn, TOKEN } from './bank.js';

describe.each(adapters)('audit events on %s', (adapter) => {
  const audit = new Recorder();
  let app: TestApp;
  let wire: Wire;
  beforeAll(async () => {
    app = await startApp({ adapter, mcp: { guards: [SignIn] }, providers: [Gate, Bank, audit.provider] });
    wire = app.wire.with({ headers: SIGNED_IN });
  });
  beforeEach(() => void audit.take());
  afterAll(() => app.close());

  it('says who did what, and holds no arguments, result or token', async () => {
    const meta = { 'io.modelcontextprotocol/clientInfo': { name: 'host', version: '2' } };
    await wire.call('pay', { amount: 5 }, { meta });
    expect(audit.take()).toStrictEqual([
      {
        id: expect.any(String),
        type: 'request',
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        durationMs: expect.any(Number),
        server: 'test',
        method: 'tools/call',
        name: 'pay',
        outcome: 'ok',
        ran: true,
        principal: 'alice',
        tenant: 'acme',
        clientId: 'desk',
        client: { name: 'host', version: '2' },
        ip: '127.0.0.1',
        requestId: expect.any(Number),
        transport: 'http',
        protocolVersion: '2026-07-28',
      },
    ]);
  });

  const denied = (status: number) => ({ outcome: 'denied', error: { status } });
  it.each([
    ["the endpoint's guard", 'pay', {}, { authorization: undefined }, { ...denied(401), ran: false }],
    ["a method's guard", 'close', {}, {}, { ...denied(403), principal: 'alice', ran: false }],
    ['an extension that was found first', 'pay', {}, { 'x-gate': 'token' }, denied(401)],
    ["an extension's authorize", 'pay', {}, { 'x-gate': 'scope' }, denied(403)],
    ['the method itself', 'foreign', {}, {}, { ...denied(403), ran: true }],
    ['an unknown name', 'nothing', {}, {}, { outcome: 'not_found', principal: 'alice' }],
    ['invalid arguments', 'pay', { amount: 'much' }, {}, { outcome: 'invalid', ran: false }],
    ['arguments that are no object', 'pay', [1], {}, { outcome: 'invalid' }],
    ['a crash', 'crash', {}, {}, { outcome: 'failed', ran: true }],
  ])('reports a call stopped by %s', async (_cause, name, args, headers, expected) => {
    await wire.call(name, args, { headers });
    expect(audit.take()).toMatchObject([{ name, ...expected }]);
  });

  it('covers lists, resources, prompts and unknown methods', async () => {
    await wire.send('tools/list');
    await wire.send('resources/read', { uri: 'accounts://4711' });
    await wire.send('resources/read', { uri: 'other://1' });
    await wire.send('prompts/get', { name: 'greet' });
    await wire.send('tools/steal');
    expect(audit.take().map(({ method, name, outcome }) => [method, name, outcome])).toEqual([
      ['tools/list', undefined, 'ok'],
      ['resources/read', 'accounts://{id}', 'ok'],
      ['resources/read', 'other://1', 'not_found'],
      ['prompts/get', 'greet', 'ok'],
      ['tools/steal', undefined, 'not_found'],
    ]);
  });

  it("bounds a client's text, and masks a token in it", async () => {
    await wire.call('x'.repeat(5000));
    await wire.call(TOKEN);
    expect(audit.take().map(({ name }) => name)).toEqual([`${'x'.repeat(256)}…`, '[redacted]']);
  });

  it('ties a question, its answer and a duplicate together', async () => {
    const turn = await callTool({ wire }, 'refund', { amount: 5 });
    await turn.answer({ confirm: YES });
    await turn.answer({ confirm: YES });
    const events = audit.take();
    const { chainId } = events[0];
    expect(chainId).toEqual(expect.any(String));
    expect(events).toMatchObject([
      { outcome: 'input_required', asked: ['confirm'], ran: false },
      { chainId, outcome: 'ok', answers: { confirm: 'accepted' }, ran: true },
      { chainId, outcome: 'ok', replayed: true, ran: false },
    ]);
    expect(events[1].replayed).toBeUndefined();
  });

  it.each([
    [{ action: 'decline' }, 'declined', 'declined'],
    [{ action: 'cancel' }, 'declined', 'declined'],
    [{ action: 'accept', content: { confirm: false } }, 'declined', 'declined'],
    [{ action: 'accept', content: { confirm: 'perhaps' } }, 'input_required', 'answered'],
  ])('does not take %j for consent', async (response, outcome, confirm) => {
    await (await callTool({ wire }, 'refund', { amount: 5 })).answer({ confirm: response });
    expect(audit.take()[1]).toMatchObject({ outcome, answers: { confirm }, ran: false });
  });

  it('follows a 2025-era call through its question', async () => {
    const client = await new OldClient(app.url, SIGNED_IN).initialize();
    const call = await client.begin('refund', { amount: 5 });
    await client.answer(call.first);
    await call.rest();
    const events = audit.take().filter(({ name }) => name === 'refund');
    const same = { principal: 'alice', protocolVersion: '2025-11-25', chainId: events[0].chainId };
    expect(events).toMatchObject([
      { ...same, outcome: 'input_required' },
      { ...same, outcome: 'ok', answers: { confirm: 'accepted' } },
    ]);
  });

  it('reports a call that stopped because its client left', async () => {
    const client = new AbortController();
    await wire.open('tools/call', { name: 'wait' }, { signal: client.signal, meta: { progressToken: 1 } });
    client.abort();
    expect(await until(() => audit.events[0])).toMatchObject({
      name: 'wait',
      outcome: 'cancelled',
      ran: true,
    });
  });

  it('is not advertised', async () => {
    expect((await wire.send('server/discover')).result.capabilities.extensions).toBeUndefined();
  });
});

describe('what an auditor may ask for', () => {
  let app: TestApp;
  afterEach(() => app.close());

  it('gets arguments and results, less credentials', async () => {
    const audit = new Recorder({ arguments: true, results: true });
    app = await startApp({ providers: [Bank, audit.provider] });
    const wire = app.wire.with({ headers: SIGNED_IN });
    const { result } = await wire.call('pay', { amount: 5, password: 'hunter2', note: `use ${TOKEN}` });
    await wire.send('resources/read', { uri: 'accounts://4711' });
    await wire.call('nothing');
    const turn = await callTool({ wire }, 'refund', { amount: 5 });
    await turn.answer({ confirm: YES });

    expect(result.structuredContent.accessToken).toBe('issued-just-now');
    expect(audit.events.slice(0, 3)).toMatchObject([
      {
        arguments: { amount: 5, password: '[redacted]', note: '[redacted]' },
        result: { structuredContent: { paid: 5, accessToken: '[redacted]' } },
      },
      { arguments: { uri: 'accounts://4711' } },
      { error: { message: 'Unknown tool: "nothing"' } },
    ]);
    for (const secret of [TOKEN, 'hunter2', 'issued-just-now', turn.result.requestState])
      expect(JSON.stringify(audit.events)).not.toContain(secret);
  });

  it('never gets a principal that is the credential', async () => {
    const audit = new Recorder();
    const principal = ({ headers }) => headers.authorization.slice(7);
    app = await startApp({ mcp: { principal }, providers: [Bank, audit.provider] });
    await app.wire.call('pay', { amount: 5 }, { headers: SIGNED_IN });
    // Here the option throws.
    await app.wire.call('close');
    expect(audit.events.map(({ principal, outcome }) => [principal, outcome])).toEqual([
      ['[redacted]', 'ok'],
      [undefined, 'denied'],
    ]);
  });

  it('adds no extension to an app without one', async () => {
    app = await startApp({ providers: [Bank] });
    expect(app.app.get(AuditTrail)).toBeNull();
  });
});
