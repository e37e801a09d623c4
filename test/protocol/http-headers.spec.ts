import { request } from 'node:http';
import { Injectable } from '@nestjs/common';
import { Arg, Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { EchoService } from './echo.service.js';
import { ECHO_HEADERS, echoBody, useApp } from './fixture.js';

@Injectable()
class RoutedService {
  @Tool({ name: 'routed' })
  routed(
    @Arg('region', { header: 'Region', optional: true }) region?: string,
    @Arg('shard', { header: 'Shard', optional: true, type: { type: 'integer' } }) shard?: number,
    @Arg('dry', { header: 'Dry', optional: true }) dry?: boolean,
  ) {
    return { region, shard, dry };
  }
}

const providers = [EchoService, RoutedService];
const base64 = (text: string) => `=?base64?${Buffer.from(text).toString('base64')}?=`;
const APP = 'https://app.example.com';
const MISMATCH = { status: 400, error: { code: -32020 } };

/** `fetch` does not send a `Host` of our choosing. */
const statusWith = (url: string, headers: object) =>
  new Promise((resolve, reject) =>
    request(url, { method: 'POST', headers: { ...ECHO_HEADERS, ...headers } }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(echoBody('hi')),
  );

describe.each(adapters)('headers on %s', (adapter) => {
  const allowedOrigins = [
    `${APP}/`,
    'https://Port.example.com:443',
    'https://bücher.example',
    'vscode-file://app',
  ];
  const t = useApp({ adapter, providers, mcp: { allowedOrigins } });
  const strict = useApp({
    adapter,
    providers,
    mcp: { allowedOrigins, allowedHosts: ['api.example.com', 'alt.example.com:8443'] },
    configure: (app) => app.enableCors({ origin: 'https://rest.example.com', allowedHeaders: ['x-rest'] }),
  });
  const echo = (headers: Record<string, string | undefined>) =>
    t.wire.call('echo', { text: 'hi' }, { headers });

  it.each([
    APP,
    'https://port.example.com',
    'https://xn--bcher-kva.example',
    'vscode-file://app',
    'http://localhost:6274',
    'http://127.0.0.1',
    'http://[::1]:80',
  ])('serves the origin %s', async (origin) => {
    const { text, headers } = await echo({ origin });
    expect([text, headers.get('access-control-allow-origin')]).toEqual(['hi', origin]);
  });

  it.each(['https://other.example', 'null', '', 'http://localhost.example.com', `${APP}:8443`])(
    'refuses the origin "%s"',
    async (origin) => {
      const { status, error, headers } = await echo({ origin });
      expect([status, headers.get('access-control-allow-origin')]).toEqual([403, null]);
      expect(error.message).toContain('allowedOrigins');
    },
  );

  it('does not trust an origin for being equal to the host', async () => {
    expect(await statusWith(t.url, { host: 'other.example', origin: 'http://other.example' })).toBe(403);
    expect(await statusWith(t.url, { host: 'other.example' })).toBe(200);
  });

  it.each([
    ['API.example.com:3000', 200],
    ['alt.example.com:8443', 200],
    ['localhost:1', 200],
    ['alt.example.com', 403],
    ['other.example', 403],
  ])('answers the host %s with %d under allowedHosts', async (host, status) => {
    expect(await statusWith(strict.url, { host })).toBe(status);
  });

  it.each([
    ['without', t],
    ['with', strict],
  ])('answers preflights %s enableCors', async (_, app) => {
    const asked = 'authorization,mcp-method,mcp-name,mcp-param-region';
    const preflight = (origin: string) =>
      fetch(app.url, {
        method: 'OPTIONS',
        headers: { origin, 'access-control-request-method': 'POST', 'access-control-request-headers': asked },
      });
    const { status, headers } = await preflight(APP);
    expect(status).toBe(204);
    expect(Object.fromEntries(headers)).toMatchObject({
      'access-control-allow-origin': APP,
      'access-control-allow-headers': asked,
      'access-control-allow-credentials': 'true',
    });
    expect((await preflight('http://localhost:1')).headers.has('access-control-allow-credentials')).toBe(
      false,
    );
    expect((await preflight('https://rest.example.com')).status).toBe(403);
    const call = await app.wire.call('echo', { text: 'hi' }, { headers: { origin: APP } });
    expect(call.headers.get('access-control-allow-origin')).toBe(APP);
  });

  it.each([
    ['mcp-protocol-version', undefined],
    ['mcp-protocol-version', '2025-11-25'],
    ['mcp-method', undefined],
    ['mcp-method', 'Tools/Call'],
    ['mcp-name', undefined],
    ['mcp-name', 'routed'],
    ['mcp-name', '=?BASE64?ZWNobw==?='],
    ['mcp-name', '=?base64?ZWNobw?='],
  ])('refuses %s: %s', async (name, value) => {
    expect(await echo({ [name]: value })).toMatchObject(MISMATCH);
  });

  it('decodes Mcp-Name', async () => {
    expect((await echo({ 'mcp-name': base64('echo') })).text).toBe('hi');
  });

  it.each([
    [{}, {}],
    [{ region: null }, {}],
    [{ region: '' }, { 'mcp-param-region': '' }],
    [{ region: 'eu' }, { 'mcp-param-region': 'eu' }],
    [{ region: ' 世界\n' }, { 'mcp-param-region': base64(' 世界\n') }],
    [{ shard: 42 }, { 'mcp-param-shard': '42.0' }],
    [{ shard: '-7' }, { 'mcp-param-shard': '-7' }],
    [{ dry: false }, { 'mcp-param-dry': 'false' }],
  ])('accepts %j mirrored as %j', async (args, headers) => {
    expect((await t.wire.call('routed', args, { headers })).result.structuredContent).toBeDefined();
  });

  it.each([
    [{ region: 'eu' }, {}],
    [{}, { 'mcp-param-region': 'eu' }],
    [{ region: 'eu' }, { 'mcp-param-region': 'us' }],
    [{ region: 'é' }, { 'mcp-param-region': 'é' }],
    [{ region: 'eu' }, { 'mcp-param-region': '=?base64?Z!XU=?=' }],
    [{ shard: 16 }, { 'mcp-param-shard': '0x10' }],
    [{ dry: true }, { 'mcp-param-dry': 'True' }],
  ])('refuses %j mirrored as %j', async (args, headers) => {
    expect(await t.wire.call('routed', args, { headers })).toMatchObject(MISMATCH);
  });

  it.each(['GET', 'DELETE', 'PUT'])('answers %s with 405', async (method) => {
    const response = await fetch(t.url, { method });
    expect([response.status, response.headers.get('allow')]).toEqual([405, 'POST']);
  });
});
