import { ForbiddenException, Injectable, Scope, UseGuards } from '@nestjs/common';
import { IsString } from 'class-validator';
import {
  type JsonObject,
  McpExtension,
  type McpExtensionHooks,
  McpMethod,
  McpRegistry,
  Tool,
} from 'nest-mcp-kit';
import {
  type Call,
  type Entry,
  RequiresExtension,
  type Result,
  type Subscription,
  Topics,
} from 'nest-mcp-kit/extension';
import { ADMIN, AdminGuard, listen, Orders } from '../subscriptions/support.js';
import { adapters, bootError, startApp, type TestApp } from '../support/app.js';

const Audited = () =>
  RequiresExtension({ decorator: '@Audited', extension: 'com.example/audit', module: 'AuditModule' });

class LookupDto {
  @IsString() name!: string;
}

@McpExtension('com.example/audit', { settings: { level: 2 } })
class Audit implements McpExtensionHooks {
  seen: string[] = [];

  @UseGuards(AdminGuard) @McpMethod('audit/get', { nameParam: 'name' }) get(dto: LookupDto) {
    return { found: dto.name };
  }

  onEntry({ key, definition }: Entry) {
    if (key === 'banned') throw new Error('is banned. Rename it.');
    definition._meta = { 'com.example/audit': true };
  }

  aroundRequest(call: Call, next: () => Promise<Result>) {
    this.seen.push(call.method);
    if (call.params.uri === 'orders://sealed') throw new ForbiddenException();
    return next();
  }

  aroundToolCall(call: Call, next: () => Promise<Result>) {
    this.seen.push('tool');
    return call.request.headers['x-dry']
      ? Promise.resolve({ content: [{ type: 'text', text: 'dry' }] })
      : next();
  }

  onListen(_call: Call, filter: JsonObject, subscription: Subscription) {
    if (!filter.audit) return undefined;
    for (const state of ['a', 'b', 'a']) subscription.notify('notifications/audit', { state });
    subscription.on('audit', () => {
      throw new Error('A faulty listener.');
    });
    subscription.on('audit', () => subscription.notify('notifications/audit', { state: 'c' }));
    return { audit: true };
  }

  onDrain() {
    this.seen.push('drain');
    return Promise.resolve();
  }
}

@McpExtension('com.example/hidden', { settings: false })
class Hidden {}

@Injectable()
class Refunds {
  @Audited() @UseGuards(AdminGuard) @Tool({ name: 'refund' }) refund() {
    return 'refunded';
  }
}

describe.each(adapters)('an extension on %s', (adapter) => {
  let t: TestApp;
  let audit: Audit;
  beforeAll(async () => {
    t = await startApp({ adapter, providers: [Audit, Hidden, Refunds, Orders] });
    audit = t.app.get(Audit);
  });
  beforeEach(() => (audit.seen = []));
  afterAll(() => t.close());

  it('is advertised', async () => {
    const { result } = await t.wire.send('server/discover');
    expect(result.capabilities.extensions).toEqual({ 'com.example/audit': { level: 2 } });
  });

  it('serves its method behind guards, validation and the Mcp-Name check', async () => {
    const admin = t.wire.with(ADMIN);
    expect((await admin.send('audit/get', { name: 'a' })).result).toMatchObject({
      found: 'a',
      resultType: 'complete',
    });
    expect((await t.wire.send('audit/get', { name: 'a' })).status).toBe(403);
    expect((await admin.send('audit/get', { name: 'a', extra: 1 })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining('extra'),
    });
    for (const name of ['b', undefined])
      expect((await admin.send('audit/get', { name: 'a' }, { headers: { 'mcp-name': name } })).status).toBe(
        400,
      );
  });

  it('wraps requests outside the guards, and tool calls inside them', async () => {
    expect((await t.wire.call('refund', {}, { headers: { 'x-dry': '1' } })).status).toBe(403);
    expect((await t.wire.call('refund', {}, ADMIN)).text).toBe('refunded');
    expect((await t.wire.with(ADMIN).call('refund', {}, { headers: { 'x-dry': '1' } })).text).toBe('dry');
    expect(audit.seen).toEqual(['tools/call', 'tools/call', 'tool', 'tools/call', 'tool']);
  });

  it('adds to entries, and refuses them', async () => {
    await expect(t.app.get(McpRegistry).addTool({ name: 'banned' }, () => '')).rejects.toThrow('is banned');
    expect((await t.wire.send('tools/list')).result.tools).toMatchObject([
      { name: 'refund', _meta: { 'com.example/audit': true } },
    ]);
  });

  it('notifies after the acknowledgement, in order, and past a faulty listener', async () => {
    const stream = await listen(t.wire, { audit: true });
    expect(stream.honoured).toEqual({ audit: true });
    await t.app.get(Topics).publish('audit');
    for (const state of ['b', 'a', 'c']) expect((await stream.next()).params.state).toBe(state);
    stream.leave();
  });

  it('keeps a client from watching a resource that it keeps it from reading', async () => {
    const stream = await listen(t.wire, { resourceSubscriptions: ['orders://sealed', 'orders://1'] });
    expect(stream.honoured).toEqual({ resourceSubscriptions: ['orders://1'] });
    stream.leave();
  });

  it('drains at shutdown', async () => {
    const other = await startApp({ adapter, providers: [Audit] });
    const { seen } = other.app.get(Audit);
    await other.close();
    expect(seen).toEqual(['drain']);
  });
});

describe('the boot stops', () => {
  it('at every clash', async () => {
    @McpExtension('com.example/audit')
    class Twin {
      @McpMethod('audit/get') get() {}
      @McpMethod('tools/list') list() {}
    }
    @McpExtension('audit')
    class Nameless {}
    @McpExtension('com.example/scoped')
    @Injectable({ scope: Scope.REQUEST })
    class Scoped {
      onEntry() {}
    }
    @Injectable()
    class Stray {
      @McpMethod('stray/get') get() {}
      @Audited() plain() {}
    }
    const message = await bootError({ providers: [Audit, Twin, Nameless, Scoped, Stray] });
    for (const problem of [
      'Twin: "com.example/audit" is already taken by Audit',
      'Twin.get: "audit/get" is already taken by Audit.get',
      'Twin.list: "tools/list" belongs to the protocol',
      'Nameless: "audit" is not an extension id',
      'Scoped: an extension with hooks must be a singleton',
      'Stray.get: @McpMethod is outside an extension',
      'Stray.plain: @Audited has no effect on a method that MCP does not serve',
    ])
      expect(message).toContain(problem);
  });

  it("where a decorator's extension is missing", async () => {
    expect(await bootError({ providers: [Refunds] })).toContain(
      'Refunds.refund: @Audited has no effect. Import AuditModule.',
    );
  });
});
