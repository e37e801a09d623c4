import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OldSdkClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OldSdkTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Injectable, UnauthorizedException, UseGuards } from '@nestjs/common';
import Ajv from 'ajv/dist/2020.js';
import { McpContext, McpRegistry, Tool } from 'nest-mcp-kit';
import { APP_MIME_TYPE, AppResource, AppTool, McpAppsModule, supportsApps } from 'nest-mcp-kit/apps';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import schema from '../../node_modules/@modelcontextprotocol/ext-apps/dist/src/generated/schema.json';
import { OldClient } from '../legacy/old-client.js';
import { adapters, startApp, type TestApp } from '../support/app.js';

const APPS = 'io.modelcontextprotocol/ui';
const TASKS = { 'io.modelcontextprotocol/tasks': {} };
const MIME = 'text/html;profile=mcp-app';
const capabilities = { extensions: { [APPS]: { mimeTypes: [MIME] } } };
const URI = 'ui://bank/balance';
const HTML = '<!doctype html><p>Balance</p>';
const UI = {
  csp: {
    connectDomains: ['wss://live.example.com', 'http://localhost:5173'],
    resourceDomains: ['https://*.example.com'],
  },
  permissions: { clipboardWrite: {} },
  domain: 'bank.example.com',
  prefersBorder: false,
  availableDisplayModes: ['inline', 'fullscreen'],
  preferredDisplayMode: 'fullscreen',
};

class SignedIn {
  canActivate(context) {
    if (context.switchToHttp().getRequest().headers.authorization === 'stranger')
      throw new UnauthorizedException();
    return true;
  }
}

@Injectable()
class Views {
  @AppResource(URI, { ...UI, _meta: { 'com.example/team': 'cards' } })
  view() {
    return HTML;
  }

  @AppTool({ name: 'balance', resourceUri: URI, _meta: { ui: { entrypoints: [{ type: 'global' }] } } })
  balance(context: McpContext) {
    return { cents: 500, shown: supportsApps(context.clientCapabilities) };
  }
}

@UseGuards(SignedIn)
@Injectable()
class Buttons {
  presses = 0;

  @AppTool({ name: 'press', visibility: ['app'] })
  press() {
    return { presses: ++this.presses };
  }

  @Task()
  @AppTool({ name: 'press_slowly', visibility: ['app'] })
  pressSlowly() {
    return this.press();
  }

  @AppTool({ name: 'advise', visibility: ['model'] })
  advise() {}

  @Tool({ name: 'plain' })
  plain() {}
}

const names = ({ tools }) => tools.map(({ name }) => name);
const FOR_MODELS = ['advise', 'balance', 'plain'];
const cache = { ttlMs: 1000, cacheScope: 'public' } as const;

describe.each(adapters)('MCP Apps on %s', (adapter) => {
  let bank: TestApp;
  const presses = () => bank.app.get(Buttons).presses;

  beforeAll(async () => {
    const imports = [McpTasksModule.forRoot(), McpAppsModule.forRoot()];
    bank = await startApp({ adapter, mcp: { cache }, imports, providers: [Views, Buttons] });
  });
  afterAll(() => bank.close());

  const info = { name: 'host', version: '1' };
  const eras = {
    '2026': (capabilities) => [
      new Client(info, { capabilities, versionNegotiation: { mode: 'auto' } }),
      StreamableHTTPClientTransport,
    ],
    '2025': (capabilities) => [new OldSdkClient(info, { capabilities }), OldSdkTransport],
  };

  describe.each(Object.entries(eras))('with the official client of %s', (era, create) => {
    let host;
    let textOnly;

    beforeAll(async () => {
      [host, textOnly] = await Promise.all(
        [capabilities, {}].map(async (declared) => {
          const [client, Transport] = create(declared) as any;
          await client.connect(new Transport(new URL(bank.url)));
          return client;
        }),
      );
    });
    afterAll(() => Promise.all([host.close(), textOnly.close()]));

    it('advertises the extension', () => {
      expect(host.getServerCapabilities().extensions).toEqual({ [APPS]: {}, ...(era === '2026' && TASKS) });
    });

    it('gives the same metadata in the list and with the document', async () => {
      const described = { uri: URI, mimeType: MIME, _meta: { ui: UI, 'com.example/team': 'cards' } };
      expect((await host.listResources()).resources).toEqual([{ ...described, name: 'views_view' }]);
      expect((await host.readResource({ uri: URI })).contents).toEqual([{ ...described, text: HTML }]);
    });

    it('lists links and visibility', async () => {
      const { tools } = await host.listTools();
      expect(Object.fromEntries(tools.map(({ name, _meta }) => [name, _meta]))).toEqual({
        advise: { ui: { visibility: ['model'] } },
        balance: { ui: { resourceUri: URI, entrypoints: [{ type: 'global' }] }, 'ui/resourceUri': URI },
        press: { ui: { visibility: ['app'] } },
        press_slowly: { ui: { visibility: ['app'] } },
      });
    });

    it('answers in text with and without a view', async () => {
      for (const client of [host, textOnly]) {
        const data = { cents: 500, shown: client === host };
        expect(await client.callTool({ name: 'balance' })).toMatchObject({
          content: [{ type: 'text', text: JSON.stringify(data) }],
          structuredContent: data,
        });
      }
    });

    it('offers app-only tools to a host with Apps alone', async () => {
      const before = presses();
      expect((await host.callTool({ name: 'press' })).structuredContent).toEqual({ presses: before + 1 });
      expect(names(await textOnly.listTools())).toEqual(FOR_MODELS);
      const refusal = await textOnly.callTool({ name: 'press' }).then(
        ({ isError, content }) => isError && content[0].text,
        ({ message }) => message,
      );
      expect(refusal).toContain(APPS);
      expect(refusal).not.toContain('2026-07-28');
      expect(presses()).toBe(before + 1);
    });
  });

  it("conforms to the extension's schema", async () => {
    const ajv = new Ajv({ strict: false });
    const { tools } = (await bank.wire.send('tools/list', {}, { capabilities })).result;
    const { contents } = (await bank.wire.send('resources/read', { uri: URI })).result;
    expect(ajv.validate(schema.$defs.McpUiResourceMeta, contents[0]._meta.ui)).toBe(true);
    for (const { _meta } of tools.filter((tool) => tool._meta))
      expect(ajv.validate(schema.$defs.McpUiToolMeta, _meta.ui)).toBe(true);
  });

  it.each([{}, { mimeTypes: ['text/uri-list'] }, { mimeTypes: MIME }, null])(
    'takes a client that declares %j for one without Apps',
    async (settings) => {
      const declared = { extensions: { [APPS]: settings } };
      const old = await new OldClient(bank.url).initialize(undefined, declared);
      expect(names((await old.send('tools/list')).result)).toEqual(FOR_MODELS);
      const { result } = await bank.wire.send('tools/list', {}, { capabilities: declared });
      expect(names(result)).toEqual(FOR_MODELS);
      expect(result.cacheScope).toBe('private');
    },
  );

  it('refuses an app-only task before it is created', async () => {
    const { status, error } = await bank.wire.call(
      'press_slowly',
      {},
      { capabilities: { extensions: TASKS } },
    );
    expect([status, error.code, error.data]).toEqual([400, -32021, { requiredCapabilities: capabilities }]);
  });

  it('lets the guards answer a stranger, with or without Apps', async () => {
    const stranger = bank.wire.with({ headers: { authorization: 'stranger' } });
    expect((await stranger.call('press')).status).toBe(401);
    expect((await stranger.call('press', {}, { capabilities })).status).toBe(401);
  });

  it('keeps Apps in a 2025 session, whatever else the host declares and with no stream', async () => {
    const extensions = { ...TASKS, [APPS]: { mimeTypes: ['x'.repeat(9000), MIME], more: 'x'.repeat(9000) } };
    const old = await new OldClient(bank.url).initialize('2025-06-18', { extensions });
    const { result } = await old.with({ accept: 'application/json' }).call('press_slowly');
    expect(result.structuredContent).toEqual({ presses: presses() });
  });

  it('sends a 2025 host whose session is lost back to initialize', async () => {
    const lost = new OldClient(bank.url, { 'mcp-session-id': 'gone', 'mcp-protocol-version': '2025-11-25' });
    expect((await lost.call('press')).status).toBe(404);
  });
});

describe('McpAppsModule', () => {
  let bank: TestApp;
  afterEach(() => bank.close());

  const uiAt = async (uri: string) =>
    (await bank.wire.send('resources/read', { uri })).result.contents[0]._meta.ui;

  it("gives views its defaults, under their own settings and apart from another app's", async () => {
    @Injectable()
    class Bare {
      @AppResource('ui://bank/bare')
      view() {
        return HTML;
      }
    }
    const csp = { resourceDomains: ['https://cdn.example.net'], frameDomains: ['https://pay.example.net'] };
    const defaults = { csp, domain: 'views.example.net' };
    const providers = [Views, Bare];
    bank = await startApp({
      imports: [McpAppsModule.forRootAsync({ useFactory: async () => defaults })],
      providers,
    });
    expect(await uiAt('ui://bank/bare')).toEqual(defaults);
    expect(await uiAt(URI)).toEqual({ ...UI, csp: { ...UI.csp, frameDomains: csp.frameDomains } });
    await bank.close();

    bank = await startApp({ imports: [McpAppsModule.forRoot()], providers });
    expect(await uiAt('ui://bank/bare')).toEqual({});
  });

  it('leaves lists public until there is an app-only tool, and checks entries from the registry', async () => {
    bank = await startApp({ mcp: { cache }, imports: [McpAppsModule.forRoot()], providers: [Views] });
    const list = async () => (await bank.wire.send('tools/list')).result;
    expect((await list()).cacheScope).toBe('public');

    const registry = bank.app.get(McpRegistry);
    const uri = 'ui://bank/late';
    const tool = { name: 'late', _meta: { ui: { resourceUri: uri, visibility: ['app'] } } };
    await expect(registry.addTool(tool, () => 'ok')).rejects.toThrow(`no view at "${uri}"`);
    await registry.addResource({ uri, mimeType: APP_MIME_TYPE }, () => HTML);
    await registry.addTool(tool, () => 'ok');
    expect(await list()).toMatchObject({ cacheScope: 'private', tools: [{ name: 'balance' }] });
    expect((await bank.wire.call('late', {}, { capabilities })).text).toBe('ok');
  });
});
