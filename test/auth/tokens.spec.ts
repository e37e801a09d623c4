import { UnauthorizedException } from '@nestjs/common';
import { SignJWT, UnsecuredJWT } from 'jose';
import { TokenVerifier } from 'nest-mcp-kit/auth';
import { OldClient } from '../legacy/old-client.js';
import { adapters, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { challengeOf, startBank } from './bank.js';
import { bearer, inSeconds, type Issuer, newKey, RESOURCE, startIssuer } from './issuer.js';

let issuer: Issuer;
let app: TestApp;

async function start(shape?: Parameters<typeof startIssuer>[0], options?: () => object) {
  issuer = await startIssuer(shape);
  app = await startBank({ issuer: issuer.url, ...options?.() });
}
const stop = () => Promise.all([app.close(), issuer.close()]);
const statusOf = async (token: string | Promise<string>) =>
  (await app.wire.call('whoami', {}, bearer(await token))).status;

/** Moves the clock that the key set reads. */
function skip(ms: number) {
  const now = Date.now() + ms;
  jest.spyOn(Date, 'now').mockReturnValue(now);
}
afterEach(() => jest.restoreAllMocks());

describe('a JWT', () => {
  beforeAll(() => start());
  afterAll(stop);

  it.each([{ aud: ['other', RESOURCE] }, { aud: 'HTTPS://API.Example.com/mcp' }, { nbf: inSeconds(20) }])(
    'is accepted with %j',
    async (claims) => expect(await statusOf(issuer.sign(claims))).toBe(200),
  );

  const signedWith = (secret: string) =>
    new SignJWT(issuer.claims())
      .setProtectedHeader({ alg: 'HS256', kid: issuer.keys[0].kid })
      .sign(Buffer.from(secret));

  it.each<[string, () => string | Promise<string>]>([
    ['another issuer', () => issuer.sign({ iss: `${issuer.url}/` })],
    ['no issuer', () => issuer.sign({ iss: undefined })],
    ['another audience', () => issuer.sign({ aud: 'https://api.example.com' })],
    ['an audience with another path', () => issuer.sign({ aud: 'https://api.example.com/MCP' })],
    ['no audience', () => issuer.sign({ aud: undefined })],
    ['an expiry just past', () => issuer.sign({ exp: inSeconds(-1) })],
    ['no expiry', () => issuer.sign({ exp: undefined })],
    ['a start in the future', () => issuer.sign({ nbf: inSeconds(600) })],
    ['no subject', () => issuer.sign({ sub: undefined })],
    ["a binding to its holder's key", () => issuer.sign({ cnf: { jkt: 'x' } })],
    ['alg none', () => new UnsecuredJWT(issuer.claims()).encode()],
    ['HS256 over the public key', () => signedWith(JSON.stringify(issuer.keys[0].jwk))],
    ['a wrong signature', () => issuer.sign({}, { ...newKey(), kid: issuer.keys[0].kid })],
    ['an unknown key', () => issuer.sign({}, newKey())],
    ['no form', () => 'a "b'],
  ])('is refused with %s', async (_name, token) => {
    const response = await app.wire.call('whoami', {}, bearer(await token()));
    expect(challengeOf(response)).toMatchObject({ status: 401, error: 'invalid_token' });
  });

  it('is verified once, and not remembered past its expiry', async () => {
    const token = await issuer.sign({ exp: inSeconds(30) });
    const verify = jest.spyOn(crypto.subtle, 'verify');
    expect([await statusOf(token), await statusOf(token)]).toEqual([200, 200]);
    expect(verify).toHaveBeenCalledTimes(1);
    skip(30_000);
    expect(await statusOf(token)).toBe(401);
  });
});

describe("the issuer's keys", () => {
  afterEach(stop);

  it.each([
    { path: '/t1', metadataPath: '/.well-known/oauth-authorization-server/t1' },
    { path: '/t1', metadataPath: '/.well-known/openid-configuration/t1' },
    { path: '/t1/', metadataPath: '/t1/.well-known/openid-configuration' },
    { path: '', metadataPath: '/.well-known/openid-configuration' },
  ])('are found through $metadataPath, once for concurrent requests', async (shape) => {
    await start(shape);
    const statuses = await Promise.all(['a', 'b', 'c'].map((sub) => statusOf(issuer.sign({ sub }))));
    expect([statuses, issuer.keyFetches()]).toEqual([[200, 200, 200], 1]);
  });

  it('may be named, as may the audience', async () => {
    await start({}, () => ({ jwksUri: issuer.metadata.jwks_uri, audience: 'api://bank' }));
    expect([await statusOf(issuer.sign({ aud: 'api://bank' })), await statusOf(issuer.sign())]).toEqual([
      200, 401,
    ]);
    expect(issuer.requests).toEqual(['/keys']);
  });

  it('rotate', async () => {
    await start();
    const [first] = issuer.keys;
    expect(await statusOf(issuer.sign())).toBe(200);
    issuer.keys = [newKey()];
    expect(await statusOf(issuer.sign())).toBe(200);
    expect(await statusOf(issuer.sign({ sub: 'bob' }, first))).toBe(401);
  });

  it('are each tried for a token that names none', async () => {
    await start();
    issuer.keys.push(newKey());
    const unnamed = ({ privateKey }: ReturnType<typeof newKey>, claims?: object) =>
      statusOf(new SignJWT(issuer.claims(claims)).setProtectedHeader({ alg: 'ES256' }).sign(privateKey));
    for (const key of issuer.keys) expect(await unnamed(key)).toBe(200);
    expect(await unnamed(newKey())).toBe(401);
    expect(await unnamed(issuer.keys[1], { iss: 'other' })).toBe(401);
  });

  it('are not fetched for every unknown key', async () => {
    await start();
    skip(0);
    await statusOf(issuer.sign());
    for (let i = 0; i < 5; i++) expect(await statusOf(issuer.sign({}, newKey()))).toBe(401);
    expect(issuer.keyFetches()).toBe(2);
    issuer.keys.push(newKey());
    skip(5000);
    expect(await statusOf(issuer.sign())).toBe(200);
  });

  it('are refreshed in the background, so that a withdrawn one stops working', async () => {
    await start();
    const [first] = issuer.keys;
    await statusOf(issuer.sign());
    issuer.keys = [newKey()];
    skip(6 * 60_000);
    expect(await statusOf(issuer.sign({}, first))).toBe(200);
    await until(async () => (await statusOf(issuer.sign({}, first))) === 401);
  });

  it('outlast a short outage, but not a long one', async () => {
    await start();
    await statusOf(issuer.sign());
    issuer.fault = (response) => response.writeHead(500).end();
    expect(await statusOf(issuer.sign({}, newKey()))).toBe(503);
    expect(await statusOf(issuer.sign())).toBe(200);
    skip(11 * 60_000);
    expect(await statusOf(issuer.sign())).toBe(503);
  });

  it.each<[string, Issuer['fault'], string]>([
    ['fails', (response) => response.writeHead(500).end(), 'the status is 500'],
    ['hangs up', (response) => response.destroy(), '/keys: '],
    ['stalls', (response) => response.write('{'), 'timeout'],
    [
      'redirects',
      (response) => response.writeHead(302, { location: '/elsewhere' }).end(),
      'the status is 302',
    ],
    ['sends too much', (response) => response.write(' '.repeat(600_000)), 'too large'],
    ['sends no keys', (response) => response.end('{}'), 'malformed'],
  ])('give a 503 while the issuer %s', async (_name, fault, logged) => {
    await start();
    skip(0);
    issuer.fault = fault;
    const token = await issuer.as();
    for (const response of [
      await app.wire.call('whoami', {}, token),
      await new OldClient(app.url, token.headers).send('ping'),
    ]) {
      expect(challengeOf(response)).toEqual({ status: 503 });
      expect(response.headers.get('retry-after')).toBe('5');
    }
    expect(issuer.keyFetches()).toBe(1);
    expect(app.logs.filter((line) => line.includes('could not be loaded'))).toEqual([
      expect.stringContaining(logged),
    ]);
    issuer.fault = undefined;
    skip(5000);
    expect((await app.wire.call('whoami', {}, token)).status).toBe(200);
  });

  it.each([
    [{ issuer: 'https://other.example' }, 'it is for the issuer'],
    [{ jwks_uri: 'data:,{}' }, 'not an https URL'],
  ])('are not taken from metadata with %j', async (metadata, logged) => {
    await start();
    Object.assign(issuer.metadata, metadata);
    expect([await statusOf(issuer.sign()), issuer.keyFetches()]).toEqual([503, 0]);
    expect(app.logs.join()).toContain(logged);
  });
});

describe.each(adapters)("the app's own verifier on %s", (adapter) => {
  const good = { active: true, sub: 'ann', aud: RESOURCE, scope: 'bank:read' };
  const tokens = {
    good,
    inactive: { ...good, active: false },
    foreign: { ...good, aud: 'other' },
    expired: { ...good, exp: 1 },
    early: { ...good, nbf: Date.now() / 1000 + 86_400 },
    bound: { ...good, cnf: { jkt: 'thumbprint' } },
  };

  class Introspection extends TokenVerifier {
    async verify(token: string, { resource }) {
      if (token === 'revoked' || resource !== RESOURCE) throw new UnauthorizedException();
      if (token === 'unlucky-token') throw new Error(`No answer for ${token}`);
      return tokens[token];
    }
  }

  beforeAll(async () => {
    const providers = [{ provide: TokenVerifier, useClass: Introspection }];
    app = await startBank({ issuer: 'https://login.example.com' }, { adapter, providers });
  });
  afterAll(() => app.close());

  it('lets an opaque token in, with its scopes', async () => {
    expect((await app.wire.call('balance', {}, bearer('good'))).text).toBe('7');
    expect((await app.wire.call('pay', {}, bearer('good'))).status).toBe(403);
  });

  it.each(['unknown', 'inactive', 'foreign', 'expired', 'early', 'bound', 'revoked'])(
    'refuses one that is %s',
    async (token) => {
      expect(await statusOf(token)).toBe(401);
    },
  );

  it('gives a 503 when it fails, and logs no token', async () => {
    expect(await statusOf('unlucky-token')).toBe(503);
    expect(app.logs.join()).toContain('No answer for [token]');
    expect(app.logs.join()).not.toContain('unlucky-token');
  });
});
