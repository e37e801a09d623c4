import * as v2 from '@modelcontextprotocol/client';
import * as v1Auth from '@modelcontextprotocol/sdk/client/auth.js';
import * as v1 from '@modelcontextprotocol/sdk/client/index.js';
import * as v1Http from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { adapters, type TestApp } from '../support/app.js';
import { startDaemon } from '../support/daemon.js';
import { freePort } from '../support/redis.js';
import { startBank } from './bank.js';

const CALLBACK = 'http://127.0.0.1/callback';
const info = { name: 'test', version: '1' };

let issuer: string;
let provider: Awaited<ReturnType<typeof startDaemon>>;

beforeAll(async () => {
  const port = await freePort();
  issuer = `http://127.0.0.1:${port}`;
  const command = [process.execPath, require.resolve('./provider.mjs'), String(port)];
  provider = await startDaemon(command, {}, (output) => output.includes('listening'));
});
afterAll(() => provider.end('SIGTERM'));

/** Follows the provider's redirects as a browser would, up to the callback. */
async function browse(url: URL) {
  const cookies = new Map<string, string>();
  while (url.origin === issuer) {
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
    const text = await response.text();
    if (!response.headers.has('location')) throw new Error(text);
    url = new URL(response.headers.get('location')!, url);
  }
  return url.searchParams;
}

/** What a host gives the official clients. */
function createHost() {
  const saved: Record<string, any> = { client: { client_id: 'host', issuer } };
  const host = {
    asked: [] as string[][],
    callback: new URLSearchParams(),
    redirectUrl: CALLBACK,
    clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: 'none' },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (state) => void (saved.discovery = state),
    async redirectToAuthorization(url: URL) {
      host.asked.push(url.searchParams.get('scope')!.split(' ').sort());
      host.callback = await browse(url);
    },
  };
  return host;
}

const current = (mode) => (url: URL, authProvider) => {
  const transport = new v2.StreamableHTTPClientTransport(url, { authProvider });
  const client = new v2.Client(info, { versionNegotiation: { mode } });
  return {
    client,
    transport,
    Refusal: v2.UnauthorizedError,
    finish: () => transport.finishAuth(authProvider.callback),
  };
};

const clients = {
  '2.x in 2026-07-28': current({ pin: '2026-07-28' }),
  '2.x in 2025-11-25': current('legacy'),
  '1.x': (url: URL, authProvider) => {
    const transport = new v1Http.StreamableHTTPClientTransport(url, { authProvider });
    const finish = () => transport.finishAuth(authProvider.callback.get('code'));
    return { client: new v1.Client(info), transport, Refusal: v1Auth.UnauthorizedError, finish };
  },
};

describe.each(adapters)('with oidc-provider, on %s', (adapter) => {
  let app: TestApp;

  beforeAll(async () => {
    const port = await freePort();
    const resource = `http://127.0.0.1:${port}/mcp`;
    app = await startBank(
      { issuer, resource, requiredScopes: ['mcp'], scopes: ['bank:read'] },
      { adapter, port },
    );
  });
  afterAll(() => app.close());

  it.each(Object.entries(clients))(
    'the official client %s signs in, calls and steps up',
    async (_name, create) => {
      const host = createHost();
      const first: any = create(new URL(app.url), host);
      await expect(first.client.connect(first.transport)).rejects.toThrow(first.Refusal);
      await first.finish();

      const { client, transport, Refusal, finish }: any = create(new URL(app.url), host);
      await client.connect(transport);
      try {
        const call = async (name: string) => (await client.callTool({ name })).content[0].text;
        expect(JSON.parse(await call('whoami'))).toMatchObject({ sub: 'ann', iss: issuer, aud: app.url });
        expect(await call('balance')).toBe('7');
        await expect(call('pay')).rejects.toThrow(Refusal);
        await finish();
        expect(await call('pay')).toMatch(/^paid/);
        expect(host.asked).toEqual([
          ['bank:read', 'mcp'],
          ['bank:pay', 'bank:read', 'mcp'],
        ]);
      } finally {
        await client.close();
      }
    },
  );
});
