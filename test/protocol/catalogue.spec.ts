import { Injectable } from '@nestjs/common';
import { Arg, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { bootError, startApp } from '../support/app.js';
import { VERSION } from '../support/wire.js';
import { useApp } from './fixture.js';

@Injectable()
class OrdersService {
  @Tool({ description: 'Search', title: 'Search orders', annotations: { readOnlyHint: true } })
  search() {}

  @Tool({ name: 'Zebra', description: 'Z' })
  zebra() {}

  @Tool({ description: 'Find' })
  findOne() {}

  @Resource('orders://open')
  open() {
    return [];
  }

  @Resource('orders://terms', { cache: { ttlMs: 5, cacheScope: 'public' } })
  terms() {
    return 'Terms';
  }

  @Resource('orders://{id}')
  order(@Arg('id') id: string) {
    return id;
  }

  @Prompt()
  apology() {
    return 'Sorry';
  }
}

const providers = [OrdersService];
const names = (list: { name: string }[]) => list.map(({ name }) => name);
const key = (name: string) => `io.modelcontextprotocol/${name}`;
const LISTS = ['tools/list', 'resources/list', 'resources/templates/list', 'prompts/list'];

describe('a server with default options', () => {
  const t = useApp({ providers, mcp: { instructions: 'Be kind', limits: { depth: undefined } } });

  it('describes itself', async () => {
    expect((await t.wire.send('server/discover')).result).toMatchObject({
      resultType: 'complete',
      supportedVersions: expect.arrayContaining([VERSION]),
      capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} },
      instructions: 'Be kind',
      _meta: { [key('serverInfo')]: { name: 'test', version: '1.0.0' } },
    });
  });

  it('logs its URL and counts', () => {
    expect(t.logs.join('\n')).toContain(`Serving MCP at ${t.url}: 3 tools, 3 resources, 1 prompt`);
  });

  it('lists everything on one page, in code-unit order', async () => {
    const { result } = await t.wire.send('tools/list', { cursor: null });
    expect(names(result.tools)).toEqual(['Zebra', 'orders_find_one', 'orders_search']);
    expect(result.tools[2]).toMatchObject({
      title: 'Search orders',
      annotations: { readOnlyHint: true },
      inputSchema: { type: 'object' },
    });
    expect(result).not.toHaveProperty('nextCursor');
  });

  it('lists templates apart from fixed resources', async () => {
    expect((await t.wire.send('resources/list')).result.resources).toEqual([
      { uri: 'orders://open', name: 'orders_open' },
      { uri: 'orders://terms', name: 'orders_terms' },
    ]);
    expect((await t.wire.send('resources/templates/list')).result.resourceTemplates).toEqual([
      { uriTemplate: 'orders://{id}', name: 'orders_order' },
    ]);
  });

  it.each(['server/discover', ...LISTS])('marks %s as private and stale', async (method) => {
    expect((await t.wire.send(method)).result).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
  });

  it.each(['nothing/here', 'constructor'])('answers the method %s with 404', async (method) => {
    expect(await t.wire.send(method)).toMatchObject({ status: 404, error: { code: -32601 } });
  });

  it.each([
    [key('protocolVersion'), undefined],
    [key('protocolVersion'), 2026],
    [key('clientCapabilities'), undefined],
    [key('clientCapabilities'), []],
    [key('clientInfo'), { name: 'x' }],
    [key('logLevel'), 'loud'],
    ['progressToken', {}],
  ])('refuses _meta with %s = %j', async (name, value) => {
    expect(await t.wire.send('tools/list', {}, { meta: { [name]: value } })).toMatchObject({
      status: 400,
      error: { code: -32602, message: expect.stringContaining(name) },
    });
  });

  it('takes null for an optional member of _meta', async () => {
    const meta = { [key('clientInfo')]: null, [key('logLevel')]: null, progressToken: null };
    expect((await t.wire.send('tools/list', {}, { meta })).result.tools).toHaveLength(3);
  });

  it('names the versions that it speaks', async () => {
    const requested = '2099-01-01';
    const options = {
      meta: { [key('protocolVersion')]: requested },
      headers: { 'mcp-protocol-version': requested },
    };
    expect(await t.wire.send('tools/list', {}, options)).toMatchObject({
      status: 400,
      error: { code: -32022, data: { requested, supported: expect.arrayContaining([VERSION]) } },
    });
  });
});

describe('a server with pages and cache hints', () => {
  const mcp = { pageSize: 2, cache: { ttlMs: 60_000, cacheScope: 'public' as const } };
  const t = useApp({ providers, mcp });
  const other = useApp({ providers, mcp, adapter: 'fastify' });

  it('continues a list on another instance', async () => {
    const first = (await t.wire.send('tools/list')).result;
    const second = (await other.wire.send('tools/list', { cursor: first.nextCursor })).result;
    expect([names(first.tools), names(second.tools)]).toEqual([
      ['Zebra', 'orders_find_one'],
      ['orders_search'],
    ]);
    expect(second).not.toHaveProperty('nextCursor');
  });

  it('gives no cursor after a full last page', async () => {
    expect((await t.wire.send('resources/list')).result).not.toHaveProperty('nextCursor');
  });

  it('refuses a cursor that it did not give for that list', async () => {
    const { nextCursor } = (await t.wire.send('tools/list')).result;
    for (const cursor of [nextCursor, 'junk', 5, {}]) {
      expect((await t.wire.send('prompts/list', { cursor })).error.code).toBe(-32602);
    }
  });

  it.each(LISTS)('puts the hints on %s', async (method) => {
    expect((await t.wire.send(method)).result).toMatchObject(mcp.cache);
  });

  it('keeps a resource private unless its own option says otherwise', async () => {
    const read = async (uri: string) => (await t.wire.send('resources/read', { uri })).result;
    expect(await read('orders://open')).toMatchObject({ ttlMs: 60_000, cacheScope: 'private' });
    expect(await read('orders://terms')).toMatchObject({ ttlMs: 5, cacheScope: 'public' });
  });
});

describe('the boot', () => {
  it('reports every bad name, URI and option together', async () => {
    @Injectable()
    class Bad {
      @Tool({ name: 'two words' }) spaced() {}
      @Tool({ name: 'twin' }) first() {}
      @Tool({ name: 'twin' }) second() {}
      @Resource('no-scheme') relative() {}
      @Resource('a://{id}') unbound() {}
      @Prompt({ name: '' }) unnamed() {}
    }
    const message = await bootError({
      providers: [Bad],
      mcp: { pageSize: 0, allowedOrigins: ['*'], allowedHosts: ['https://a.test'], limits: { depth: -1 } },
    });
    for (const method of ['spaced', 'second', 'relative', 'unbound', 'unnamed']) {
      expect(message).toContain(`Bad.${method}: `);
    }
    for (const option of ['pageSize', 'allowedOrigins', 'allowedHosts', 'limits.depth']) {
      expect(message).toContain(option);
    }
  });

  it('warns of names that hosts reject', async () => {
    @Injectable()
    class Odd {
      @Tool({ name: 'a.b' }) dotted() {}
      @Tool({ name: 'x'.repeat(61) }) long() {}
    }
    const { logs, close } = await startApp({ providers: [Odd] });
    await close();
    expect(logs.filter((line) => line.includes('some hosts reject'))).toHaveLength(2);
  });
});
