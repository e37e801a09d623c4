import { Injectable, Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Arg, McpModule, McpNotifier, McpRegistry, Resource, Tool } from 'nest-mcp-kit';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { callTool, YES } from '../elicitation/dialogue.js';
import { OldClient } from '../legacy/old-client.js';
import { listen } from '../subscriptions/support.js';
import { startApp, type TestApp } from '../support/app.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { Wire } from '../support/wire.js';
import { TaskClient } from '../tasks/harness.js';
import { SignInGuard } from './support.js';

let runs = 0;

@Injectable()
class Desk {
  @Tool({ name: 'confirmed', confirm: () => 'Sure?' }) confirmed() {
    return `run ${++runs}`;
  }

  @Tool({ name: 'keyed', idempotencyKey: 'key' }) keyed(@Arg('key') _key: string) {
    return `run ${++runs}`;
  }

  @Task() @Tool({ name: 'job' }) job() {
    return 'done';
  }

  @Resource('desk://{id}') read(@Arg('id') id: string) {
    return id;
  }
}

@Module({ providers: [Desk] })
class DeskModule {}

// The hardest case: the same entries, secret, caller and stores. Only the names and paths differ.
const alike = { version: '1', secret: 's'.repeat(32), pageSize: 1, include: [DeskModule] };

for (const shared of [false, true]) {
  (shared ? describeRedis : describe)(
    `the state of two servers, ${shared ? 'on Redis' : 'in process'}`,
    () => {
      let redis: TestRedis | undefined;
      let apps: TestApp[];
      let shop: TestApp;
      let admin: TestApp;
      /** The admin server on another instance, where there is one. */
      let elsewhere: TestApp;

      const adminOf = (t: TestApp) => {
        const url = `${t.origin}/admin/mcp`;
        return { ...t, url, wire: new Wire(url) };
      };

      beforeAll(async () => {
        if (shared) redis = await startRedis();
        const start = (adapter: 'express' | 'fastify') =>
          startApp({
            adapter,
            mcp: { name: 'shop', ...alike },
            imports: [
              McpModule.forRoot({ name: 'admin', path: 'admin/mcp', ...alike }),
              ...(redis ? [McpRedisModule.forRoot({ url: redis.url })] : []),
              McpTasksModule.forRoot(),
              DeskModule,
            ],
            providers: [{ provide: APP_GUARD, useClass: SignInGuard }],
          });
        apps = await Promise.all(shared ? [start('fastify'), start('express')] : [start('express')]);
        [shop, admin, elsewhere] = [apps[0], adminOf(apps[0]), adminOf(apps.at(-1)!)];
      });
      afterAll(async () => {
        await Promise.all(apps.map((app) => app.close()));
        await redis?.stop();
      });
      beforeEach(() => void (runs = 0));

      it("refuses the other's requestState", async () => {
        const { requestState } = (await callTool(admin, 'confirmed')).result;
        const params = { name: 'confirmed', arguments: {}, requestState, inputResponses: { confirm: YES } };
        const answer = ({ wire }: TestApp) =>
          wire.send('tools/call', params, { capabilities: { elicitation: {} } });
        expect((await answer(shop)).error).toMatchObject({ code: -32602 });
        expect((await answer(elsewhere)).text).toBe('run 1');
      });

      it("refuses the other's session id", async () => {
        const client = await new OldClient(admin.url).initialize();
        const statusAt = async (t: TestApp) =>
          (await client.at(t).send('logging/setLevel', { level: 'info' })).status;
        expect([await statusAt(shop), await statusAt(elsewhere)]).toEqual([404, 200]);
      });

      it("refuses the other's cursor", async () => {
        const cursor = (await admin.wire.send('tools/list')).result.nextCursor;
        expect((await shop.wire.send('tools/list', { cursor })).error).toMatchObject({ code: -32602 });
        expect((await elsewhere.wire.send('tools/list', { cursor })).result.tools).toMatchObject([
          { name: 'job' },
        ]);
      });

      it("does not replay the other's result for an idempotency key", async () => {
        const texts = [];
        for (const { wire } of [admin, shop, elsewhere, shop])
          texts.push((await wire.call('keyed', { key: 'one-and-the-same' })).text);
        expect(texts).toEqual(['run 1', 'run 2', 'run 1', 'run 2']);
      });

      it("does not know the other's task", async () => {
        const [atShop, atAdmin] = [new TaskClient(shop), new TaskClient(elsewhere)];
        const id = await new TaskClient(admin).start('job');
        for (const { error } of [await atShop.get(id), await atShop.cancel(id), await atShop.update(id, {})])
          expect(error).toMatchObject({ code: -32602 });
        expect((await atAdmin.ended(id)).status).toBe('completed');
        expect((await atShop.resultOf('job')).content).toEqual([{ type: 'text', text: 'done' }]);
      });

      it('keeps notifications to the server that is named, and otherwise tells all', async () => {
        const filter = {
          toolsListChanged: true,
          promptsListChanged: true,
          resourceSubscriptions: ['desk://admin', 'desk://all'],
        };
        const streams = [await listen(shop.wire, filter), await listen(elsewhere.wire, filter)];
        const old = await (await new OldClient(shop.url).initialize()).open();
        const notifier = shop.app.get(McpNotifier);
        await shop.app.get(McpRegistry).addTool({ name: 'late', server: 'admin' }, () => 'ok');
        await notifier.resourceUpdated('desk://admin', { server: 'admin' });
        await notifier.resourceUpdated('desk://all');
        await notifier.promptsChanged();
        const [toShop, toAdmin] = await Promise.all(
          streams.map(async ({ next }) => {
            const heard = [];
            for (let message; !(message = await next()).method.includes('prompts');)
              heard.push(message.params.uri ?? message.method);
            return heard;
          }),
        );
        expect(toShop).toEqual(['desk://all']);
        expect(toAdmin).toEqual(['notifications/tools/list_changed', 'desk://admin', 'desk://all']);
        expect((await old.next()).method).toBe('notifications/prompts/list_changed');
        await expect(notifier.toolsChanged({ server: 'typo' })).rejects.toThrow('"server" option');
        for (const stream of [...streams, old]) stream.leave();
      });
    },
  );
}
