import { All, Controller, Module, UnauthorizedException } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Test } from '@nestjs/testing';
import { type McpAuditEvent, McpAuditor, McpExtension, McpModule, Tool } from 'nest-mcp-kit';
import { McpAuthModule, Scopes, TokenVerifier } from 'nest-mcp-kit/auth';
import { OldClient } from '../legacy/old-client.js';
import { adapters, bootError, startApp, type TestApp } from '../support/app.js';
import { messagesOf, Wire } from '../support/wire.js';
import { Bank, challengeOf, Lobby, startBank } from './bank.js';
import { bearer, inSeconds, type Issuer, METADATA_URL, RESOURCE, startIssuer } from './issuer.js';

const WELL_KNOWN = '/.well-known/oauth-protected-resource';
const SIGN_IN = { status: 401, scope: 'mcp bank:read', resource_metadata: METADATA_URL };
const INVALID = { ...SIGN_IN, error: 'invalid_token' };

let issuer: Issuer;
beforeAll(async () => (issuer = await startIssuer()));
afterAll(() => issuer.close());

@Controller()
class Fallback {
  @All('*path')
  any() {
    return 'fallback';
  }
}

@McpExtension('com.example/counter')
class Counter {
  seen = 0;
  aroundRequest(_call, next) {
    this.seen++;
    return next();
  }
}

describe.each(adapters)('on %s', (adapter) => {
  let app: TestApp;
  let wire: Wire;
  const as = (claims?: object) => issuer.as({ scope: 'mcp bank:read', ...claims });
  const old = async (claims?: object) => new OldClient(wire.url, (await as(claims)).headers).initialize();

  beforeAll(async () => {
    const guard = {
      canActivate(context) {
        const request = context.switchToHttp().getRequest();
        if (!request.user || request.user.sub === 'banned') throw new UnauthorizedException();
        request.user.visits = (request.user.visits ?? 0) + 1;
        if (request.user.sub === 'staff') request.user = { id: 7 };
        return request.user.sub !== 'nosy';
      },
    };
    app = await startBank(
      { issuer: issuer.url, scopes: ['bank:read'], requiredScopes: ['mcp'] },
      {
        adapter,
        providers: [Counter, { provide: APP_GUARD, useValue: guard }],
        controllers: adapter === 'express' ? [Fallback] : [],
        configure(app) {
          app.setGlobalPrefix('api');
          app.use((request, response, next) =>
            request.originalUrl.startsWith('/api') ? next() : response.writeHead(418).end(),
          );
        },
      },
    );
    wire = new Wire(`${app.origin}/api/mcp`);
  });
  afterAll(() => app.close());

  it.each(['', '/mcp'])(
    'serves the metadata at the well-known path%s, past prefix, guards and middleware',
    async (path) => {
      const response = await fetch(app.origin + WELL_KNOWN + path, {
        headers: { origin: 'https://other.example', 'x-forwarded-host': 'other.example' },
      });
      expect(response.headers.get('access-control-allow-origin')).toBe('*');
      expect(response.headers.get('content-type')).toBe('application/json');
      expect(await response.json()).toEqual({
        resource: RESOURCE,
        authorization_servers: [issuer.url],
        scopes_supported: ['mcp', 'bank:read'],
        bearer_methods_supported: ['header'],
      });
    },
  );

  it('answers preflights without a token, and lets a page read the challenge', async () => {
    const headers = { origin: 'http://localhost:6274', 'access-control-request-method': 'GET' };
    for (const url of [app.origin + WELL_KNOWN, wire.url])
      expect((await fetch(url, { method: 'OPTIONS', headers })).status).toBe(204);
    const refused = await wire.send('tools/list', {}, { headers });
    expect(refused.headers.get('access-control-expose-headers')).toContain('WWW-Authenticate');
    const foreign = await wire.send('tools/list', {}, { headers: { origin: 'https://other.example' } });
    expect(challengeOf(foreign)).toEqual({ status: 403 });
  });

  it('challenges a request with no token, before any extension sees it', async () => {
    const { seen } = app.app.get(Counter);
    const response = await wire.call('balance');
    expect(response.headers.get('www-authenticate')).toBe(
      `Bearer scope="mcp bank:read", resource_metadata="${METADATA_URL}"`,
    );
    const others = [
      wire.send('server/discover'),
      wire.call('unknown'),
      wire.call('card', { id: '1' }),
      wire.send('subscriptions/listen', { notifications: {} }),
      wire.send('tools/list', {}, { headers: { authorization: 'Basic YTpi' } }),
      wire.send('tools/list', {}, { headers: { authorization: 'Bearer ' } }),
      fetch(wire.url),
      fetch(wire.url, { method: 'DELETE' }),
      fetch(wire.url, { method: 'POST', body: '{' }),
      new OldClient(wire.url, { 'mcp-protocol-version': '2026-07-28' }).fetch({ method: 'notifications/x' }),
    ];
    for (const other of [response, ...(await Promise.all(others))])
      expect(challengeOf(other)).toEqual(SIGN_IN);
    expect(app.app.get(Counter).seen).toBe(seen);
  });

  it('takes no token from the URL', async () => {
    const inUrl = new Wire(`${wire.url}?access_token=${await issuer.sign({ scope: 'mcp' })}`);
    expect(challengeOf(await inUrl.call('whoami'))).toEqual(SIGN_IN);
    expect(challengeOf(await inUrl.call('whoami', {}, await as()))).toMatchObject({
      status: 400,
      error: 'invalid_request',
    });
  });

  it('gives each request its own user, which a guard may replace', async () => {
    const ann = wire.with(await as({ roles: ['clerk'] }));
    await ann.call('whoami');
    await ann.call('whoami');
    expect(JSON.parse((await ann.call('whoami')).text!)).toMatchObject({
      sub: 'ann',
      roles: ['clerk'],
      visits: 1,
    });
    expect((await wire.call('whoami', {}, await as({ sub: 'staff' }))).text).toBe('{"id":7}');
  });

  it("challenges for the 401 of the app's guard, and not for its 403", async () => {
    expect(challengeOf(await wire.call('balance', {}, await as({ sub: 'banned' })))).toEqual(INVALID);
    const client = new OldClient(wire.url, (await as({ sub: 'banned' })).headers);
    expect(challengeOf(await client.send('initialize', { protocolVersion: '2025-11-25' }))).toEqual(INVALID);
    expect(challengeOf(await wire.call('balance', {}, await as({ sub: 'nosy' })))).toEqual({ status: 403 });
  });

  it('lists all that is needed in one challenge', async () => {
    const lacking = { status: 403, error: 'insufficient_scope', resource_metadata: METADATA_URL };
    const none = await as({ scope: '' });
    for (const token of [none, await as()])
      expect(challengeOf(await wire.call('pay', {}, token))).toEqual({
        ...lacking,
        scope: 'mcp bank:read bank:pay',
      });
    expect(challengeOf(await wire.send('tools/list', {}, none))).toEqual({ ...lacking, scope: 'mcp' });
    const notified = await new OldClient(wire.url, none.headers).fetch({
      method: 'notifications/initialized',
    });
    expect(challengeOf(notified)).toEqual({ ...lacking, scope: 'mcp' });
    expect(app.app.get(Bank).paid).toBe(0);
  });

  it('keeps the scopes of a 2025-era client in its challenge', async () => {
    const client = await old({ scope: 'openid mcp cards' });
    expect(challengeOf(await client.call('balance'))).toMatchObject({
      status: 403,
      scope: 'mcp bank:read cards',
    });
    expect(challengeOf(await client.send('resources/subscribe', { uri: 'bank://rates' }))).toMatchObject({
      status: 403,
      error: 'insufficient_scope',
    });
  });

  it.each([
    ['no', undefined, SIGN_IN],
    ['a bad', 'Bearer bad', INVALID],
  ])('refuses every 2025-era message with %s token', async (_name, authorization, expected) => {
    const client = await old();
    const call = await client.begin('close');
    const stranger = client.with({ authorization });
    const messages = [
      { id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25' } },
      { id: 1, method: 'ping' },
      { id: 1, method: 'tools/call', params: { name: 'balance' } },
      { id: 1, method: 'resources/subscribe', params: { uri: 'bank://rates' } },
      { method: 'notifications/initialized' },
      { method: 'notifications/cancelled', params: { requestId: call.id } },
      { id: call.first.id, result: { action: 'decline' } },
      undefined,
    ];
    for (const message of messages) expect(challengeOf(await stranger.fetch(message))).toEqual(expected);
    expect(await client.with((await as({ sub: 'bob' })).headers).answer(call.first)).toBeGreaterThanOrEqual(
      400,
    );
    expect(await client.with((await as({ jti: 'refreshed' })).headers).answer(call.first)).toBe(202);
    expect((await call.rest()).text).toBe('closed');
  });

  it('ends streams when their token expires', async () => {
    const client = await old();
    const exp = inSeconds(4);
    const token = await as({ exp });
    const listen = await wire.open(
      'subscriptions/listen',
      { notifications: { toolsListChanged: true } },
      token,
    );
    const get = await client.with(token.headers).fetch();
    expect([listen.status, get.status]).toEqual([200, 200]);
    const messages = [];
    for await (const message of messagesOf(listen)) messages.push(message);
    await get.text();
    expect(Date.now()).toBeGreaterThan(exp * 1000 - 50);
    expect(messages.at(-1).result).toMatchObject({ resultType: 'complete' });
  });

  it('leaves the well-known paths alone without the module', async () => {
    const plain = await startApp({ adapter });
    const statuses = await Promise.all(
      ['', '/mcp'].map(async (path) => (await fetch(plain.origin + WELL_KNOWN + path)).status),
    );
    await plain.close();
    expect(statuses).toEqual([404, 404]);
  });
});

describe('several servers', () => {
  const ADMIN = 'https://api.example.com/admin/mcp';

  class Admin {
    @Scopes('admin')
    @Tool({ name: 'purge', description: 'Purge' })
    purge() {
      return 'purged';
    }
  }

  @Module({ providers: [Admin] })
  class AdminModule {}

  const setup = (options: object) => ({
    providers: [Lobby],
    imports: [
      AdminModule,
      McpModule.forRoot({ name: 'admin', version: '1', path: 'admin/mcp', include: [AdminModule] }),
      McpAuthModule.forRootAsync({
        useFactory: async () => ({ issuer: issuer.url, resource: RESOURCE, ...options }),
      }),
    ],
  });

  it.each(adapters)('have their own metadata and audience on %s', async (adapter) => {
    const app = await startApp({ adapter, ...setup({ servers: { admin: { resource: ADMIN } } }) });
    try {
      const admin = new Wire(`${app.origin}/admin/mcp`);
      const [forShop, forAdmin] = await Promise.all(
        [RESOURCE, ADMIN].map((aud) => issuer.as({ aud, scope: 'admin' })),
      );
      expect((await app.wire.call('whoami', {}, forShop)).status).toBe(200);
      expect((await admin.call('purge', {}, forAdmin)).text).toBe('purged');
      expect((await app.wire.call('whoami', {}, forAdmin)).status).toBe(401);
      expect(challengeOf(await admin.call('purge', {}, forShop))).toEqual({
        status: 401,
        error: 'invalid_token',
        resource_metadata: `https://api.example.com${WELL_KNOWN}/admin/mcp`,
      });
      const metadata = (path: string) => fetch(app.origin + WELL_KNOWN + path);
      expect(await (await metadata('/admin/mcp')).json()).toMatchObject({ resource: ADMIN });
      expect(await (await metadata('/mcp')).json()).toMatchObject({ resource: RESOURCE });
      expect([(await metadata('')).status, (await metadata('/other')).status]).toEqual([404, 404]);
    } finally {
      await app.close();
    }
  });

  it('are told apart by host where their paths are the same', async () => {
    const resource = 'https://admin.example.com/mcp';
    const app = await startApp(setup({ servers: { admin: { resource } } }));
    const response = await fetch(`${app.origin + WELL_KNOWN}/mcp`, {
      headers: { 'x-forwarded-host': 'admin.example.com' },
    });
    const metadata = await response.json();
    await app.close();
    expect(metadata).toMatchObject({ resource });
  });

  it('keep the common required scopes where their own are undefined', async () => {
    const servers = { admin: { resource: ADMIN, requiredScopes: undefined } };
    const app = await startApp(setup({ requiredScopes: ['mcp'], servers }));
    const admin = new Wire(`${app.origin}/admin/mcp`);
    const statuses = [];
    for (const scope of ['admin', 'admin mcp'])
      statuses.push((await admin.call('purge', {}, await issuer.as({ aud: ADMIN, scope }))).status);
    await app.close();
    expect(statuses).toEqual([403, 200]);
  });

  it('may leave one open', async () => {
    const app = await startApp(setup({ resource: ADMIN, servers: { test: false } }));
    const answers = [
      await app.wire.send('tools/list'),
      await new Wire(`${app.origin}/admin/mcp`).send('tools/list'),
    ];
    await app.close();
    expect(answers.map(({ status }) => status)).toEqual([200, 401]);
  });

  it.each([
    [{}, /a token for the server "\w+" would open "\w+" too/],
    [{ audience: 'api', servers: { admin: { resource: ADMIN, audience: 'api' } } }, /would open/],
    [{ servers: { amdin: false } }, /"amdin" in "servers" is no MCP server/],
    [{ servers: { admin: false } }, /Admin.purge: @Scopes has no effect on the server "admin"/],
  ])('stop the boot with %j', async (options, message) => {
    expect(await bootError(setup(options))).toMatch(message);
  });
});

it.each([ExpressAdapter, FastifyAdapter])(
  'works in a testing module on %p, with the verifier overridden',
  async (Adapter) => {
    const imports = [
      McpModule.forRoot({ name: 'test', version: '1' }),
      McpAuthModule.forRoot({ issuer: issuer.url, resource: 'https://api.example.com/' }),
    ];
    const module = await Test.createTestingModule({ imports })
      .overrideProvider(TokenVerifier)
      .useValue({ verify: (sub, { resource }) => ({ sub, aud: `${resource}/` }) })
      .compile();
    const app = module.createNestApplication(new Adapter(), { logger: false, forceCloseConnections: true });
    await app.listen(0, '127.0.0.1');
    const origin = await app.getUrl();
    const metadata = await (await fetch(origin + WELL_KNOWN)).json();
    const { status } = await new Wire(`${origin}/mcp`).send('tools/list', {}, bearer('ann'));
    await app.close();
    expect([metadata.resource, status]).toEqual(['https://api.example.com', 200]);
  },
);

it('leaves its refusals in the audit trail', async () => {
  const events: McpAuditEvent[] = [];
  const auditor = { provide: McpAuditor, useValue: { record: (event) => void events.push(event) } };
  const app = await startBank({ issuer: issuer.url }, { providers: [auditor] });
  await app.wire.call('pay');
  await app.wire.call('pay', {}, await issuer.as());
  await app.close();
  expect(events.map(({ outcome, principal }) => [outcome, principal])).toEqual([
    ['denied', undefined],
    ['denied', 'ann'],
  ]);
});

it('reports bad options together', async () => {
  const options = {
    issuer: 'http://login.example.com',
    resource: '/mcp',
    scopes: ['a"\r\nb', 'offline_access'],
  };
  const message = await bootError({ imports: [McpAuthModule.forRoot(options)] });
  for (const problem of ['"issuer" is not', '"resource" is not', 'is not a scope', '"offline_access" asks'])
    expect(message).toContain(problem);
});
