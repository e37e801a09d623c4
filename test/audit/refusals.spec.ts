import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpAuthModule, TokenVerifier } from 'nest-mcp-kit/auth';
import { McpTelemetryModule } from 'nest-mcp-kit/otel';
import { startSdk } from '../otel/sdk.js';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { Bank, Recorder, SIGNED_IN, TOKEN } from './bank.js';

const resource = 'http://127.0.0.1/mcp';
const sdk = startSdk();

function firewall(request: IncomingMessage, response: ServerResponse, next: () => void) {
  if (request.headers['x-blocked']) response.writeHead(403).end();
  else next();
}

describe.each(adapters)('a request that is refused before dispatch, on %s', (adapter) => {
  const audit = new Recorder();
  const verify = (token: string) => token === TOKEN && { sub: 'alice', aud: resource };
  let app: TestApp;
  beforeAll(async () => {
    app = await startApp({
      adapter,
      mcp: { limits: { bodyBytes: 1000 } },
      imports: [
        McpAuthModule.forRoot({ issuer: 'http://127.0.0.1', resource }),
        McpTelemetryModule.forRoot(),
      ],
      providers: [Bank, audit.provider, { provide: TokenVerifier, useValue: { verify } }],
      configure: (nest) => nest.use(firewall),
    });
  });
  afterAll(() => app.close());
  beforeEach(() => sdk.reset());

  /** A further request shows that nothing is reported twice, or late. */
  async function onlyEvent() {
    await until(() => audit.events.length > 0);
    await app.wire.send('tools/list', {}, { headers: SIGNED_IN });
    const events = audit.take();
    expect(events).toMatchObject([{}, { method: 'tools/list', outcome: 'ok' }]);
    return events[0];
  }

  const mismatch = { 'mcp-name': 'harmless' };
  it.each([
    ['a foreign origin', { origin: 'https://other.example' }, 'denied', { status: 403 }],
    ["the app's middleware", { 'x-blocked': 'yes' }, 'denied', { status: 403 }],
    ['a header that names another tool', mismatch, 'invalid', { code: -32020 }],
    ['that and a bad token', { ...mismatch, authorization: 'Bearer forged' }, 'denied', { status: 401 }],
    ['a bad token alone', { authorization: 'Bearer forged' }, 'denied', { status: 401 }],
    ['another content type', { 'content-type': 'text/plain' }, 'invalid', { status: 415 }],
  ])('has one event and one span for %s', async (_, headers, outcome, error) => {
    await app.wire.call('pay', { amount: 1 }, { headers: { ...SIGNED_IN, ...headers } });
    expect(await onlyEvent()).toMatchObject({
      method: 'tools/call',
      name: 'pay',
      outcome,
      error,
      ip: '127.0.0.1',
    });
    expect(sdk.spans().map(({ name }) => name)).toEqual(['tools/call pay', 'tools/list']);
  });

  it('names the caller of a body that is too large, and the tool in its headers', async () => {
    await app.wire.call('pay', { note: 'x'.repeat(1000) }, { headers: SIGNED_IN });
    expect(await onlyEvent()).toMatchObject({ principal: 'alice', name: 'pay', error: { status: 413 } });
  });

  it('is invalid, not unknown, for its _meta', async () => {
    await app.wire.call('pay', {}, { headers: SIGNED_IN, meta: { progressToken: [] } });
    expect(await onlyEvent()).toMatchObject({ name: 'pay', outcome: 'invalid' });
  });

  it("leaves out a client's probe for a stream, unless its token is refused", async () => {
    expect((await fetch(app.url, { headers: SIGNED_IN })).status).toBe(405);
    await fetch(app.url);
    expect(await onlyEvent()).toMatchObject({ method: 'GET', outcome: 'denied' });
  });
});
