import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Injectable } from '@nestjs/common';
import { McpContext, McpRegistry, Tool } from 'nest-mcp-kit';
import { McpAuthModule, Scopes } from 'nest-mcp-kit/auth';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { adapters, bootError, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { messagesOf } from '../support/wire.js';
import { Bank, challengeOf, startBank } from './bank.js';
import { type Issuer, RESOURCE, startIssuer } from './issuer.js';

let issuer: Issuer;
beforeAll(async () => (issuer = await startIssuer()));
afterAll(() => issuer.close());

@Scopes('base')
class Base {
  @Scopes('first')
  @Scopes('second')
  @Tool({ name: 'inherited', description: 'Inherited' })
  inherited() {
    return 'base';
  }
}

@Scopes('derived')
@Injectable()
class Derived extends Base {
  override inherited() {
    return 'derived';
  }

  @Task()
  @Scopes('reports')
  @Tool({ name: 'report', description: 'Report' })
  report(ctx: McpContext) {
    return JSON.stringify([ctx.principal, ctx.request.user, ctx.request.headers.authorization]);
  }
}

describe.each(adapters)('@Scopes on %s', (adapter) => {
  let app: TestApp;
  const as = async (scope: string, claims?: object) => app.wire.with(await issuer.as({ scope, ...claims }));

  beforeAll(async () => {
    const impliedScopes = { owner: ['bank:pay'], 'bank:pay': ['bank:read', 'owner'] };
    app = await startBank(
      { issuer: issuer.url, impliedScopes },
      { adapter, providers: [Derived], imports: [McpTasksModule.forRoot()] },
    );
    await app.app
      .get(McpRegistry)
      .addTool({ name: 'late', description: 'Late', decorators: [Scopes('late')] }, () => 'late');
  });
  afterAll(() => app.close());

  const completing = (ref: object, name: string) => ({ ref, argument: { name, value: '' } });

  it.each<[string, object, string]>([
    ['tools/call', { name: 'balance' }, 'bank:read'],
    ['tools/call', { name: 'inherited' }, 'base derived first second'],
    ['tools/call', { name: 'card', arguments: { id: '1' } }, 'cards'],
    ['tools/call', { name: 'late' }, 'late'],
    ['resources/read', { uri: 'bank://rates' }, 'bank:read'],
    ['resources/read', { uri: 'bank://accounts/1' }, 'bank:read'],
    ['prompts/get', { name: 'letter', arguments: { to: 'a' } }, 'bank:letters bank:read'],
    [
      'completion/complete',
      completing({ type: 'ref/prompt', name: 'letter' }, 'to'),
      'bank:letters bank:read directory',
    ],
    [
      'completion/complete',
      completing({ type: 'ref/resource', uri: 'bank://accounts/{id}' }, 'id'),
      'bank:read',
    ],
    ['vault/open', {}, 'vault'],
  ])('guards %s %j', async (method, params, scope) => {
    const scopes = scope.split(' ');
    for (const missing of scopes) {
      const wire = await as(scopes.filter((other) => other !== missing).join(' '));
      const challenge = challengeOf(await wire.send(method, params));
      expect(challenge).toMatchObject({ status: 403, error: 'insufficient_scope' });
      expect(challenge.scope.split(' ').sort()).toEqual(scopes);
    }
    const { error, result } = await (await as(scope)).send(method, params);
    expect([error, result.isError]).toEqual([undefined, undefined]);
  });

  it.each([
    { scope: ['bank:read', 'bank:pay'] },
    { scp: 'bank:read bank:pay' },
    { scp: ['bank:read', 'bank:pay'] },
    { scope: 'owner' },
  ])('reads %j', async (claims) => {
    expect((await app.wire.call('pay', {}, await issuer.as(claims))).text).toMatch(/^paid/);
  });

  it("gives a route the token's user", async () => {
    expect((await (await as('cards')).call('card', { id: '1' })).text).toBe('1 of ann');
  });

  it("refuses a route's scope before it looks at the path", async () => {
    const answer = await (await as('')).send('tools/call', { name: 'card', arguments: { id: '..' } });
    expect(challengeOf(answer)).toMatchObject({ status: 403, scope: 'cards' });
  });

  it('keeps a result out of shared caches', async () => {
    const { result } = await (await as('bank:read')).send('resources/read', { uri: 'bank://rates' });
    expect(result).toMatchObject({ ttlMs: 1000, cacheScope: 'private' });
  });

  it.each([
    ['', []],
    ['bank:read', ['bank://rates']],
  ])('subscribes the scopes "%s" to %j', async (scope, uris) => {
    const notifications = { resourceSubscriptions: ['bank://rates'] };
    const messages = messagesOf(await (await as(scope)).open('subscriptions/listen', { notifications }));
    expect((await messages.next()).value.params.notifications.resourceSubscriptions).toEqual(uris);
    await messages.return(undefined);
  });

  it('is checked when a task starts, which then runs as its caller and without the token', async () => {
    const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
    expect((await (await as('base derived')).call('report', {}, { capabilities })).status).toBe(403);
    const ann = (await as('base derived reports')).with({ capabilities });
    const { taskId } = (await ann.call('report')).result;
    const task = await until(async () => {
      const { result } = await ann.send('tasks/get', { taskId });
      return result.status !== 'working' && result;
    });
    expect(JSON.parse(task.result.content[0].text)).toEqual([
      'ann',
      expect.objectContaining({ sub: 'ann' }),
      null,
    ]);
    for (const method of ['tasks/get', 'tasks/update', 'tasks/cancel']) {
      const response = await (
        await as('base')
      ).send(method, { taskId, inputResponses: {} }, { capabilities });
      expect(challengeOf(response)).toMatchObject({ status: 403, scope: expect.stringContaining('reports') });
    }
    const bob = await as('base derived reports', { sub: 'bob' });
    expect((await bob.send('tasks/get', { taskId }, { capabilities })).error.message).toMatch(/not found/);
  });

  it('refuses a run-time entry with a bad scope', async () => {
    const adding = app.app
      .get(McpRegistry)
      .addTool({ name: 'bad', description: 'Bad', decorators: [Scopes('a b')] }, () => '');
    await expect(adding).rejects.toThrow('"a b" is not a scope');
  });
});

it.each([
  [false, ['balance', 'card', 'close', 'pay', 'whoami'], 1, 'public'],
  [true, ['balance', 'close', 'whoami'], 0, 'private'],
])('with hideByScope %s lists %j', async (hideByScope, names, prompts, cacheScope) => {
  const app = await startBank(
    { issuer: issuer.url, hideByScope },
    { mcp: { cache: { ttlMs: 1000, cacheScope: 'public' } } },
  );
  try {
    const wire = app.wire.with(await issuer.as({ scope: 'bank:read' }));
    const { result } = await wire.send('tools/list');
    expect([result.tools.map(({ name }) => name), result.cacheScope]).toEqual([names, cacheScope]);
    expect((await wire.send('prompts/list')).result.prompts).toHaveLength(prompts);
    expect((await wire.call('pay')).status).toBe(403);
    expect((await wire.send('server/discover')).result.capabilities.extensions).toEqual({
      'com.example/vault': {},
    });
  } finally {
    await app.close();
  }
});

it('on stdio takes the scopes from the principal', async () => {
  const args = ['-r', require.resolve('../support/register.cjs'), require.resolve('./stdio.main.ts')];
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' }));
  try {
    expect((await client.callTool({ name: 'balance' })).content).toEqual([{ type: 'text', text: '7' }]);
    await expect(client.callTool({ name: 'pay' })).rejects.toThrow('needs the scopes: bank:read bank:pay');
  } finally {
    await client.close();
  }
});

describe('the boot stops', () => {
  const withAuth = (provider) =>
    bootError({
      providers: [provider],
      imports: [McpAuthModule.forRoot({ issuer: issuer.url, resource: RESOURCE })],
    });

  it('without the module', async () => {
    const message = await bootError({ providers: [Bank] });
    for (const method of ['balance', 'pay'])
      expect(message).toContain(`Bank.${method}: @Scopes has no effect. Import McpAuthModule`);
  });

  it('on a method that MCP does not serve', async () => {
    class Plain {
      @Scopes('a')
      run() {}
    }
    expect(await withAuth(Plain)).toContain('Plain.run: @Scopes has no effect on a method');
  });

  it('on a class that MCP does not serve', async () => {
    @Scopes('a')
    class Plain {}
    expect(await withAuth(Plain)).toContain('Plain: @Scopes has no effect');
    expect(await bootError({ providers: [Plain] })).toContain('Plain: @Scopes has no effect');
  });

  it.each([[[]], [[undefined]], [['a b']], [['offline_access']]])('on the scopes %j', async (scopes) => {
    class Odd {
      @Scopes(...(scopes as [string]))
      @Tool({ description: 'Run' })
      run() {}
    }
    expect(await withAuth(Odd)).toContain('Odd.run: in @Scopes');
  });
});
