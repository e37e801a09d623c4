import { Global, Injectable, Module, type OnModuleDestroy } from '@nestjs/common';
import { McpExtension, McpMethod, McpModule, type McpModuleOptions, McpRegistry, Tool } from 'nest-mcp-kit';
import { adapters, bootError, startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { Wire } from '../support/wire.js';
import { connect, eras, namesIn, requestOf } from './support.js';

const server = (name: string, options?: Partial<McpModuleOptions>) =>
  McpModule.forRoot({ name, version: '1.0.0', ...options });

function moduleOf(name: string, metadata: object) {
  const type = { [name]: class {} }[name];
  Module(metadata)(type);
  return type;
}

function toolNamed(name: string, answer = name) {
  @Injectable()
  class Tools {
    @Tool({ name }) run() {
      return answer;
    }
  }
  return Tools;
}

@McpExtension('com.example/console')
class Console {
  @McpMethod('console/open') open() {}
  authorize() {}
}

@McpExtension('com.example/everywhere')
class Everywhere {}

const Imported = moduleOf('ImportedModule', { providers: [toolNamed('imported')] });
const Admin = moduleOf('AdminModule', {
  imports: [Imported],
  providers: [toolNamed('purge'), toolNamed('whoami', 'admin'), Console],
});
const Shop = moduleOf('ShopModule', { providers: [toolNamed('whoami', 'shop')] });
const Shared = moduleOf('SharedModule', { providers: [Everywhere] });
Global()(Shared);
const adminsOnly = { canActivate: (context: any) => requestOf(context).headers['x-roles'] === 'admin' };

describe.each(adapters)('two servers on %s', (adapter) => {
  let t: TestApp;
  const both = (era: string) =>
    Promise.all([connect(t.url, era), connect(`${t.origin}/admin/mcp`, era, 'admin')]);

  beforeAll(async () => {
    const admin = McpModule.forRootAsync({
      useFactory: async () => ({
        name: 'admin',
        version: '2.0.0',
        path: 'admin/mcp',
        include: [Admin],
        guards: [adminsOnly],
        instructions: 'Take care.',
        limits: { bodyBytes: 1000 },
      }),
    });
    t = await startApp({ adapter, mcp: false, imports: [admin, server('shop'), Admin, Shop, Shared] });
  });
  afterAll(() => t.close());

  it.each(eras)('have their own catalogues in %s', async (era) => {
    const [shop, admin] = await both(era);
    expect(await namesIn(shop)).toEqual(['imported', 'whoami']);
    expect(await namesIn(admin)).toEqual(['purge', 'whoami']);
    expect([(await shop.call('whoami')).text, (await admin.call('whoami')).text]).toEqual(['shop', 'admin']);
    expect((await shop.call('purge')).error.message).toBe('Unknown tool: "purge"');
  });

  it('have their own guards and options', async () => {
    const [shop, admin] = await both('2026');
    expect((await new Wire(admin.url).call('purge')).status).toBe(403);
    expect((await shop.send('server/discover')).result.instructions).toBeUndefined();
    expect((await admin.send('server/discover')).result.instructions).toBe('Take care.');
    const padded = { padding: 'x'.repeat(2000) };
    expect((await shop.send('tools/list', padded)).status).toBe(200);
    expect((await admin.send('tools/list', padded)).status).toBe(413);
  });

  it('have their own extensions, and those of global modules', async () => {
    const [shop, admin] = await both('2026');
    const extensionsOf = async (client: typeof shop) =>
      Object.keys((await client.send('server/discover')).result.capabilities.extensions);
    expect(await extensionsOf(shop)).toEqual(['com.example/everywhere']);
    expect(await extensionsOf(admin)).toEqual(['com.example/console', 'com.example/everywhere']);
    expect((await shop.send('console/open')).status).toBe(404);
    expect((await admin.send('console/open')).status).toBe(200);
  });

  it('change through the registry by name only', async () => {
    const [shop, admin] = await both('2026');
    const registry = t.app.get(McpRegistry);
    for (const server of [undefined, 'typo'])
      await expect(registry.addTool({ name: 'late', server }, () => 'ok')).rejects.toThrow('"server" option');
    await registry.addTool({ name: 'late', server: 'admin' }, () => 'ok');
    expect(await namesIn(shop)).not.toContain('late');
    expect((await admin.call('late')).text).toBe('ok');
    expect((await new Wire(admin.url).call('late')).status).toBe(403);
    expect(await registry.removeTool('late', { server: 'shop' })).toBe(false);
    expect(await registry.removeTool('late', { server: 'admin' })).toBe(true);
  });

  it.each([
    [server('a'), server('a', { path: 'other' }), 'two servers are named "a"'],
    [server('a'), server('b', { path: '/MCP/' }), 'two servers are at "mcp"'],
    [server('a'), server('b'), 'two servers are at "mcp"'],
    [server('a'), server('b', { path: 'b', include: [Shop] }), 'ShopModule in "include" is not a module'],
  ])('do not start with a clash or a missing module (%#)', async (first, second, problem) => {
    expect(await bootError({ adapter, mcp: false, imports: [first, second] })).toContain(problem);
  });
});

describe('what no server includes', () => {
  it('is a warning, given once, for a decorated provider', async () => {
    const servers = [server('a', { include: [Shop] }), server('b', { path: 'b', include: [Shop] })];
    const t = await startApp({ mcp: false, imports: [...servers, Shop, Imported, Shared] });
    await t.close();
    expect(t.logs.filter((line) => line.includes('no server includes'))).toEqual([
      expect.stringContaining('Tools: no server includes its module. Add ImportedModule to "include"'),
    ]);
  });

  it('stops the boot for an extension, whose hooks would be skipped', async () => {
    expect(await bootError({ mcp: { include: [Shop] }, imports: [Shop], providers: [Console] })).toContain(
      'Console: no server includes its module. Add AppModule to "include", or make that module global.',
    );
  });
});

it('drains all servers at once, and a shared extension once, before any provider is destroyed', async () => {
  const events: string[] = [];
  const finishers: (() => void)[] = [];

  @Injectable()
  class Slow implements OnModuleDestroy {
    @Tool({ name: 'slow' }) async run() {
      await new Promise<void>((resolve) => finishers.push(resolve));
      events.push('finished');
    }
    onModuleDestroy() {
      events.push('destroyed');
    }
  }

  @McpExtension('com.example/queue')
  class Queue {
    async onDrain() {
      events.push('drained');
    }
  }

  const Work = moduleOf('WorkModule', { providers: [Slow, Queue] });
  Global()(Work);
  // Deep in the tree, where Nest would otherwise stop the server after its importers.
  const Deep = moduleOf('DeepModule', { imports: [server('b', { path: 'b' })] });
  const Upper = moduleOf('UpperModule', {
    imports: [Deep],
    providers: [{ provide: 'upper', useValue: { onModuleDestroy: () => events.push('destroyed') } }],
  });
  const t = await startApp({ imports: [Upper, Work] });
  const wires = [t.wire, new Wire(`${t.origin}/b`)];
  const calls = wires.map((wire) => wire.call('slow'));
  await until(() => finishers.length === 2);
  const closed = t.close();
  await until(() => events.includes('drained'));
  for (const wire of wires) expect((await wire.send('tools/list')).status).toBe(503);
  for (const finish of finishers) finish();
  await Promise.all([closed, ...calls]);
  expect(events).toEqual(['drained', 'finished', 'finished', 'destroyed', 'destroyed']);
});
