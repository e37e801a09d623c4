import { createMcpTestClient, McpTestError } from 'nest-mcp-kit/testing';
import { adapters } from '../support/app.js';
import { Wire } from '../support/wire.js';
import { appOn, Prices, shopModule } from './shop.js';

describe.each(adapters)('the test client on %s', (adapter) => {
  let app;
  let client;
  let headersSeen;

  beforeAll(async () => {
    const module = await shopModule({ pageSize: 3 })
      .overrideProvider(Prices)
      .useValue({ of: () => 7 })
      .compile();
    app = appOn(adapter, module).setGlobalPrefix('api');
    app.use((request, response, next) => {
      headersSeen = request.rawHeaders;
      if (!request.headers['x-blocked']) return next();
      response.writeHead(429, { 'retry-after': '5' }).end('Slow down.');
    });
    await app.listen(0, '127.0.0.1');
    client = await createMcpTestClient(app);
  });
  afterAll(() => app.close());

  describe.each(['2026-07-28', '2025-11-25', '2025-06-18', '2025-03-26'])('in MCP %s', (protocolVersion) => {
    let mcp;
    beforeAll(() => void (mcp = client.with({ protocolVersion })));

    it('calls a tool with its overridden provider, and keeps progress and logs', async () => {
      expect(await mcp.callTool('quote', { amount: 3 })).toMatchObject({
        content: [{ type: 'text', text: '{"total":21}' }],
        text: '{"total":21}',
        structuredContent: { total: 21 },
        isError: false,
        questions: [],
        progress: [{ progress: 1, total: 2, message: 'Half' }],
        logs: [{ level: 'debug', data: 'Quoting \u2028 é' }],
      });
      expect(headersSeen).toContain(protocolVersion);
    });

    it('goes through validation', async () => {
      expect(await mcp.callTool('quote', { amount: 0 })).toMatchObject({
        isError: true,
        text: expect.stringContaining('amount'),
      });
    });

    it("goes through the app's guards", async () => {
      const as = (id) => mcp.with({ headers: { Authorization: `Bearer ${id}` } }).callTool('audit');
      expect((await as('admin')).text).toBe('admin');
      await expect(as('ada')).rejects.toMatchObject({ status: 403 });
      const refusal = await mcp.callTool('audit').catch((error) => error);
      expect(refusal).toBeInstanceOf(McpTestError);
      expect(refusal.message).toBe('tools/call "audit" failed (HTTP 401, code 401): Sign in.');
    });

    it("goes through the app's middleware", async () => {
      await expect(mcp.with({ headers: { 'x-blocked': '1' } }).callTool('visitor')).rejects.toMatchObject({
        status: 429,
        code: undefined,
        headers: { 'retry-after': '5' },
        message: expect.stringContaining('Slow down.'),
      });
    });

    it('answers questions by key, and shows them', async () => {
      const answers = { sure: ({ message }) => message === 'Give 5?', named: false, gift: { amount: 5 } };
      const result = await mcp.with({ user: { id: 'ada' } }).callTool('donate', {}, { answers });
      expect(result.structuredContent).toEqual({ amount: 5, named: false, sure: true });
      expect(result.questions.map(({ key, message }) => `${key}: ${message}`).sort()).toEqual([
        'gift: How much?',
        'named: Show your name?',
        'sure: Give 5?',
      ]);
    });

    it.each(['decline', 'cancel'])('can %s', async (gift) => {
      const polite = mcp.with({ answers: { named: true } });
      expect((await polite.callTool('donate', {}, { answers: { gift } })).text).toBe(gift);
    });

    it('fails on a question with no answer', async () => {
      await expect(
        mcp.callTool('donate', {}, { answers: { gift: { amount: 5 }, named: true } }),
      ).rejects.toThrow(
        'The server asked "sure" (Give 5?), which has no answer. Add it to "answers". Scripted: "gift", "named".',
      );
    });

    it('fails on an answer that the server refuses, with its reason', async () => {
      await expect(
        mcp.callTool('donate', {}, { answers: { gift: { amount: 0 }, named: true } }),
      ).rejects.toThrow(/asked again for "gift".*not accepted.*amount/s);
    });

    it('reads resources, gets prompts and completes', async () => {
      expect((await mcp.readResource('notes://é')).contents).toMatchObject([{ text: 'Note é' }]);
      expect(await mcp.getPrompt('greet', { name: 'Ada' }, { answers: { formal: true } })).toMatchObject({
        messages: [{ content: { text: 'Dear Ada' } }],
        questions: [{ key: 'formal' }],
      });
      expect(await mcp.complete({ resource: 'notes://{id}', argument: 'id' }, 'n')).toEqual(['n1']);
      expect(await mcp.complete({ prompt: 'greet', argument: 'name' }, 'A')).toEqual(['Ada']);
    });

    it('gives the catalogue from all its pages, sorted', async () => {
      const { tools, ...rest } = await mcp.catalog();
      expect(tools.map(({ name }) => name).join(' ')).toBe(
        'audit broken donate endless explore locate quote report tip visitor',
      );
      expect(rest).toMatchObject({
        resources: [],
        resourceTemplates: [{ uriTemplate: 'notes://{id}' }],
        prompts: [{ name: 'greet' }],
      });
    });
  });

  describe('a ready-made user', () => {
    it('belongs to its own client, also in concurrent calls', async () => {
      const users = [{ id: 'ada' }, undefined, { id: 'bob' }];
      const results = await Promise.all(users.map((user) => client.with({ user }).callTool('visitor')));
      expect(results.map(({ structuredContent }) => structuredContent.user)).toEqual(users);
    });

    it('does not get past an authentication guard that was not overridden', async () => {
      await expect(client.with({ user: { id: 'admin' } }).callTool('audit')).rejects.toMatchObject({
        status: 401,
      });
    });

    it('reaches a route that is a tool', async () => {
      const tip = (id) => client.with({ user: { id } }).callTool('tip', { amount: 2 });
      expect((await tip('admin')).structuredContent).toEqual({ amount: 2, from: 'admin' });
      await expect(tip('ada')).rejects.toMatchObject({ status: 403 });
    });

    it("is not named by the same headers on the app's own port", async () => {
      await client.with({ user: { id: 'admin' } }).callTool('visitor');
      const pass = headersSeen[headersSeen.indexOf('x-mcp-test-pass') + 1];
      expect(pass).toHaveLength(36);
      const wire = new Wire(`${await app.getUrl()}/api/mcp`, { headers: { 'x-mcp-test-pass': pass } });
      expect((await wire.call('visitor')).text).toBe('{}');
    });
  });

  describe('tasks', () => {
    it('awaits one, with questions before and inside it', async () => {
      const amounts = [0, 4];
      const answers = { begin: true, pages: () => ({ amount: amounts.shift() }) };
      expect(await client.callTool('report', {}, { answers })).toMatchObject({
        taskId: expect.any(String),
        structuredContent: { action: 'accept', content: { amount: 4 } },
        questions: [{ key: 'begin' }, { key: 'pages' }, { key: 'pages' }],
      });
    });

    it('starts and cancels one', async () => {
      const task = await client.startTask('endless');
      expect((await task.get()).status).toBe('working');
      await task.cancel();
      expect((await task.get()).status).toBe('cancelled');
      await expect(task.result()).rejects.toThrow(/Cancelled by the client/);
    });

    it('reports one that fails, or never starts', async () => {
      await expect(client.callTool('broken')).rejects.toMatchObject({ name: 'McpTestError', code: 1050 });
      await expect(client.startTask('quote', { amount: 1 })).rejects.toThrow(
        '"quote" started no task. It answered: {"total":7}',
      );
    });
  });

  it('declares only the capabilities that it is given', async () => {
    await expect(client.with({ capabilities: {} }).callTool('donate')).rejects.toMatchObject({
      code: -32021,
    });
    const inline = client.with({
      capabilities: { elicitation: {} },
      answers: { begin: true, pages: 'cancel' },
    });
    const result = await inline.callTool('report');
    expect([result.taskId, result.structuredContent]).toEqual([undefined, { action: 'cancel' }]);
  });

  it('answers pages and roots', async () => {
    const roots = [{ uri: 'file:///project' }];
    const result = await client.callTool('explore', {}, { answers: { card: true, roots: { roots } } });
    expect(result.structuredContent).toEqual({ page: 'accept', roots });
    expect(result.questions[0].url).toBe('https://shop.example.com/cards');
  });

  it.each(['eu', ' Tromsø', '=?base64?eA==?=', ''])(
    'mirrors the argument %j into its header',
    async (region) => {
      expect((await client.callTool('locate', { region })).text).toBe(region);
    },
  );

  it('lets the last spelling of a header win', async () => {
    const mcp = client
      .with({ headers: { Authorization: 'Bearer ada' } })
      .with({ headers: { authorization: 'Bearer bob' } })
      .with({ headers: { Authorization: 'Bearer admin' } });
    expect((await mcp.callTool('audit')).text).toBe('admin');
  });

  it('sends raw requests', async () => {
    expect(await client.request('tools/call', { name: 'donate' })).toMatchObject({
      resultType: 'input_required',
    });
    await expect(client.request('no/such')).rejects.toMatchObject({ status: 404, code: -32601 });
  });

  it('names a mistake in its options', async () => {
    await expect(client.getPrompt('greet', { name: 'A' }, { answers: { formal: 'yes' } })).rejects.toThrow(
      'The answer to "formal" must be',
    );
    await expect(client.with({ protocolVersion: '2020-01-01' }).catalog()).rejects.toThrow('does not speak');
    await expect(
      client.with({ protocolVersion: '2025-11-25', replay: true }).callTool('visitor'),
    ).rejects.toThrow('"replay" needs MCP 2026-07-28');
  });
});
