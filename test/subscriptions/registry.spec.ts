import { Injectable, UseGuards } from '@nestjs/common';
import { McpRegistry } from 'nest-mcp-kit';
import { startApp, type TestApp } from '../support/app.js';
import { ADMIN, AdminGuard, listen } from './support.js';

@Injectable()
class Plugins {
  constructor(private readonly registry: McpRegistry) {}

  onModuleInit() {
    return this.registry.addTool({ name: 'early' }, () => 'early');
  }
}

describe('McpRegistry', () => {
  let t: TestApp;
  let registry: McpRegistry;
  beforeAll(async () => {
    t = await startApp({ providers: [Plugins] });
    registry = t.app.get(McpRegistry);
  });
  afterAll(() => t.close());

  it('adds from onModuleInit', async () => {
    expect((await t.wire.call('early')).text).toBe('early');
  });

  it.each([
    [
      'tools',
      'tools/call',
      { name: 'x' },
      () => registry.addTool({ name: 'x' }, () => 'made'),
      () => registry.removeTool('x'),
    ],
    [
      'prompts',
      'prompts/get',
      { name: 'x' },
      () => registry.addPrompt({ name: 'x' }, () => 'made'),
      () => registry.removePrompt('x'),
    ],
    [
      'resources',
      'resources/read',
      { uri: 'a://x' },
      () => registry.addResource({ uri: 'a://x' }, () => 'made'),
      () => registry.removeResource('a://x'),
    ],
    [
      'resources',
      'resources/read',
      { uri: 'a://made' },
      () => registry.addResource({ uri: 'a://{id}' }, ({ id }) => id),
      () => registry.removeResource('a://{id}'),
    ],
  ])('adds, removes and announces %s (%s %j)', async (list, method, params, add, remove) => {
    const stream = await listen(t.wire, { [`${list}ListChanged`]: true });
    await add();
    expect((await stream.next()).method).toBe(`notifications/${list}/list_changed`);
    expect(JSON.stringify((await t.wire.send(method, params)).result)).toContain('"text":"made"');
    expect([await remove(), await remove()]).toEqual([true, false]);
    expect((await stream.next()).method).toBe(`notifications/${list}/list_changed`);
    expect((await t.wire.send(method, params)).error.code).toBe(-32602);
    stream.leave();
  });

  it('runs the guards in `decorators`, and validates the input', async () => {
    const input = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
    await registry.addTool<{ n: number }>(
      { name: 'pay', input, decorators: [UseGuards(AdminGuard)] },
      ({ n }) => `paid ${n}`,
    );
    expect((await t.wire.call('pay', { n: 1 })).status).toBe(403);
    expect((await t.wire.call('pay', { n: 1 }, ADMIN)).text).toBe('paid 1');
    expect((await t.wire.call('pay', {}, ADMIN)).result.isError).toBe(true);
  });

  it.each(['constructor', 'then', '__proto__'])('serves a tool named %s', async (name) => {
    await registry.addTool({ name }, () => 'served');
    expect((await t.wire.call(name)).text).toBe('served');
  });

  it('leaves nothing behind of a bad entry, and announces nothing', async () => {
    const stream = await listen(t.wire, {
      toolsListChanged: true,
      resourcesListChanged: true,
      promptsListChanged: true,
    });
    await expect(registry.addTool({ name: 'early' }, () => 'late')).rejects.toThrow('already taken');
    await expect(registry.addResource({ uri: 'b://{' }, () => '')).rejects.toThrow();
    await expect(
      registry.addResource({ uri: 'b://{id}', input: { type: 'object' } }, () => ''),
    ).rejects.toThrow('no parameter takes {id}');
    expect((await t.wire.call('early')).text).toBe('early');
    expect((await t.wire.send('resources/templates/list')).result.resourceTemplates).toEqual([]);
    await registry.addPrompt({ name: 'good' }, () => 'good');
    expect((await stream.next()).method).toBe('notifications/prompts/list_changed');
    stream.leave();
  });
});
