import {
  Controller,
  Get,
  Module,
  Param,
  Post,
  Query,
  Req,
  Version,
  VERSION_NEUTRAL,
  VersioningType,
} from '@nestjs/common';
import { RouterModule } from '@nestjs/core';
import { Router } from 'express';
import { Tool } from 'nest-mcp-kit';
import { adapters, type AppSetup, startApp, type TestApp } from '../support/app.js';
import { Wire } from '../support/wire.js';
import { moduleWith } from './support.js';

const apps: TestApp[] = [];
async function start(setup: AppSetup) {
  apps.push(await startApp(setup));
  return apps.at(-1)!;
}
afterAll(() => Promise.all(apps.map((app) => app.close())));

describe.each(adapters)("a route's address on %s", (adapter) => {
  it('has the prefix, the module, the version and the first path', async () => {
    @Controller({ path: ['items', 'things'], version: '1' })
    class Items {
      @Get(['all', 'every']) @Tool() all(@Req() request: any) {
        return request.url;
      }
      @Get('all') @Version(['2', '3']) @Tool() newer(@Req() request: any) {
        return request.url;
      }
      @Get('health') @Version(VERSION_NEUTRAL) @Tool() health(@Req() request: any) {
        return request.url;
      }
    }
    @Module({ controllers: [Items] })
    class Stock {}
    const { origin } = await start({
      adapter,
      imports: [Stock, RouterModule.register([{ path: 'stock', module: Stock }])],
      configure: (app) => app.setGlobalPrefix('api', { exclude: ['stock/items/health'] }).enableVersioning(),
    });
    const wire = new Wire(`${origin}/api/mcp`);
    expect((await wire.call('items_all')).text).toBe('/api/v1/stock/items/all');
    expect((await wire.call('items_newer')).text).toBe('/api/v2/stock/items/all');
    expect((await wire.call('items_health')).text).toBe('/stock/items/health');
  });

  it.each([
    [{ type: VersioningType.HEADER, header: 'X-Version' }, 'x-version', ''],
    [{ type: VersioningType.MEDIA_TYPE, key: 'v=' }, 'accept', 'application/json;v='],
  ])('has its own version, whatever the caller sends, with %j', async (versioning: any, header, prefix) => {
    @Controller('items')
    class Items {
      @Get() @Version('1') @Tool() older(@Req() request: any) {
        return `older ${request.headers[header]}`;
      }
      @Get() @Version('2') @Tool() newer(@Req() request: any) {
        return `newer ${request.headers[header]}`;
      }
    }
    const app = await start({
      adapter,
      controllers: [Items],
      configure: (host) => host.enableVersioning(versioning),
    });
    const wire = app.wire.with({ headers: { 'x-version': '9' } });
    expect((await wire.call('items_older')).text).toBe(`older ${prefix}1`);
    expect((await wire.call('items_newer')).text).toBe(`newer ${prefix}2`);
  });

  it('may end in an optional variable', async () => {
    @Controller('reports')
    class Reports {
      @Get(adapter === 'express' ? 'of{/:year}' : 'of/:year?') @Tool() of(
        @Param('year') year: string,
        @Req() request: any,
      ) {
        return `${request.url} ${year}`;
      }
    }
    const { wire } = await start({ adapter, controllers: [Reports] });
    expect((await wire.call('reports_of')).text).toBe('/reports/of undefined');
    expect((await wire.call('reports_of', { year: '2026' })).text).toBe('/reports/of/2026 2026');
  });
});

it('takes a wildcard as a list of segments', async () => {
  @Controller('files')
  class Files {
    @Get('private/keys') keys() {}
    @Get('*path') @Tool() read(@Param('path') path: string[], @Req() request: any) {
      return { path, url: request.url };
    }
  }
  const { wire } = await start({ controllers: [Files] });
  const read = async (...path: string[]) => (await wire.call('files_read', { path })).text;
  expect(await read('a', 'b/c')).toBe('{"path":["a","b/c"],"url":"/files/a/b%2Fc"}');
  expect(await read('private', 'keys')).toContain('another route');
  expect(await read('a', '..')).toContain('path: must be');
  expect(await read()).toContain('path: must be');
});

describe.each(adapters)('arguments on %s', (adapter) => {
  const ran: string[] = [];
  let checked = 0;
  let wire: Wire;

  @Controller('orders')
  class Orders {
    @Get('export') all() {
      ran.push('export');
    }
    @Get(':id/secrets') secrets() {
      ran.push('secrets');
    }
    @Get(':id') @Tool() get(
      @Param('id') id: string,
      @Query('tags') tags: string[],
      @Req() { params, query }: any,
    ) {
      return { id, params, query };
    }
  }
  @Controller()
  class Pages {
    @Post(':slug') @Tool() save() {}
  }

  beforeAll(async () => {
    const check = (_request, _response, next) => (checked++, next());
    ({ wire } = await start({
      adapter,
      imports: [
        moduleWith({ controllers: [Orders, Pages] }, (consumer) => consumer.apply(check).forRoutes(Orders)),
      ],
      configure(app) {
        const handler = (_request, response) => (ran.push('by hand'), response.send('done'));
        const server = app.getHttpAdapter().getInstance();
        server.get('/orders/purge', handler);
        if (adapter === 'express') server.use('/orders', Router().get('/reset', handler));
        else server.register(async (scope) => scope.get('/reset', handler), { prefix: '/orders' });
      },
    }));
  });
  afterEach(() => expect(ran).toEqual([]));

  it.each([
    '/',
    '7/secrets',
    '../export',
    '%2F',
    '%2e%2e',
    '%65xport',
    '%',
    'export?',
    '7?a=1',
    'export#',
    'export;a',
    '..\\a',
    'a b\r\n',
    'é订单🙂',
    '$&',
  ])('keep %j inside its segment, behind the middleware', async (id) => {
    const before = checked;
    const { result } = await wire.call('orders_get', { id });
    expect(result.structuredContent).toEqual({ id, params: { id }, query: {} });
    expect(checked).toBeGreaterThan(before);
  });

  it.each([[''], ['.'], ['..'], ['\ud800'], [null], [undefined], [['a']], [{ $ne: 1 }]])(
    'refuse %j',
    async (id) => {
      expect((await wire.call('orders_get', { id })).text).toMatch(/^Invalid arguments:\nid: must be/);
    },
  );

  it.each(['export', 'purge', 'reset'])('do not reach the sibling route %s', async (id) => {
    expect((await wire.call('orders_get', { id })).text).toContain('would lead to another route');
  });

  it('do not reach the MCP endpoint', async () => {
    expect((await wire.call('pages_save', { slug: 'mcp' })).text).toContain('would lead to another route');
  });

  it('are refused where a URL would not hold them', async () => {
    for (const args of [{ id: 'a'.repeat(100_000) }, { id: '7', tags: Array(1001).fill('a') }])
      expect((await wire.call('orders_get', args)).text).toContain("too long for the route's URL");
  });
});
