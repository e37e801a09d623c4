import { Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { McpModule, Tool } from 'nest-mcp-kit';
import { createMcpTestClient } from 'nest-mcp-kit/testing';
import { adapters } from '../support/app.js';
import { appOn, Prices, shopModule, TokenGuard } from './shop.js';

describe('createMcpTestClient', () => {
  let app;
  afterEach(() => app.close());

  it.each(adapters)(
    'starts an app on %s, and calls as a user once its guard is overridden',
    async (adapter) => {
      const module = await shopModule()
        .overrideGuard(TokenGuard)
        .useValue({ canActivate: () => true })
        .compile();
      app = appOn(adapter, module);
      const admin = await createMcpTestClient(app, { user: { id: 'admin' } });
      expect((await admin.callTool('audit')).text).toBe('admin');
      await expect(admin.with({ user: { id: 'ada' } }).callTool('audit')).rejects.toMatchObject({
        status: 403,
      });
      expect(app.getHttpServer().listening).toBe(false);
    },
  );

  it('takes a bare testing module, and initialises it once', async () => {
    const onModuleInit = jest.fn();
    app = await shopModule()
      .overrideProvider(Prices)
      .useValue({ of: () => 2, onModuleInit })
      .compile();
    for (const mcp of [await createMcpTestClient(app), await createMcpTestClient(app)])
      expect((await mcp.callTool('quote', { amount: 2 })).structuredContent).toEqual({ total: 4 });
    expect(onModuleInit).toHaveBeenCalledTimes(1);
  });

  it('chooses among servers', async () => {
    class Purge {
      @Tool({ name: 'purge' })
      purge() {}
    }
    @Module({ providers: [Purge] })
    class AdminModule {}
    app = await Test.createTestingModule({
      imports: [
        McpModule.forRoot({ name: 'shop', version: '1' }),
        McpModule.forRoot({ name: 'admin', version: '1', path: 'admin/mcp', include: [AdminModule] }),
        AdminModule,
      ],
    }).compile();
    await expect(createMcpTestClient(app)).rejects.toThrow(/"server" option: .*admin/);
    const admin = await createMcpTestClient(app, { server: 'admin' });
    expect((await admin.callTool('purge')).text).toBe('Done.');
    expect((await admin.with({ server: 'shop' }).catalog()).tools).toEqual([]);
  });

  it('says so when the app has no server', async () => {
    app = await Test.createTestingModule({}).compile();
    await expect(createMcpTestClient(app)).rejects.toThrow('Import McpModule.forRoot()');
  });
});
