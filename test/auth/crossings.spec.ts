import { Controller, Get, Injectable, Param, Post, Req, UseGuards } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Arg, McpContext, Resource, Tool } from 'nest-mcp-kit';
import { APP_MIME_TYPE, AppTool, McpAppsModule } from 'nest-mcp-kit/apps';
import { McpAuthModule, Scopes, TokenVerifier } from 'nest-mcp-kit/auth';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { createMcpTestClient } from 'nest-mcp-kit/testing';
import { Recorder } from '../audit/bank.js';
import { OldClient } from '../legacy/old-client.js';
import { answer, moduleWith } from '../routes/support.js';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { messagesOf } from '../support/wire.js';
import { TaskClient, YES } from '../tasks/harness.js';
import { challengeOf } from './bank.js';
import { bearer, METADATA_URL, RESOURCE } from './issuer.js';

/** A token is a subject, a serial number and a scope. */
const verifier = {
  provide: TokenVerifier,
  useValue: {
    verify(token: string) {
      const [sub, jti, scope = 'orders'] = token.split('.');
      return sub === 'forged' ? undefined : { sub, jti, scope, aud: RESOURCE };
    },
  },
};
const auth = (options = {}) =>
  McpAuthModule.forRoot({ issuer: 'http://127.0.0.1', resource: RESOURCE, ...options });

/** Swaps the claims for the app's own user, as apps with a table of users do. */
function loadMember(request) {
  request.user = { id: `member-${request.user.sub}` };
  return request.user.id !== 'member-undefined';
}
const MemberGuard = { canActivate: (context) => loadMember(context.switchToHttp().getRequest()) };

@Scopes('orders')
@Controller('orders/:id')
class Orders {
  @Get() @Tool() show(@Param('id') id: string, @Req() { user }: any) {
    return `${id} ${user.id}`;
  }
  @Post('refund') @Task() @Tool({ confirm: 'Refund?' }) refund(@Req() { user }: any) {
    return user.id;
  }
}

@Injectable()
@UseGuards(MemberGuard)
class Members {
  @Task() @Tool({ name: 'leave', confirm: 'Leave?' }) leave({ principal }: McpContext) {
    return principal;
  }
  @Resource('cards://{id}') card(@Arg('id') id: string) {
    return id;
  }
}

describeRedis('McpAuthModule with the rest', () => {
  let redis: TestRedis;
  beforeAll(async () => (redis = await startRedis()));
  afterAll(() => redis.stop());

  describe.each(adapters)('on %s', (adapter) => {
    let app: TestApp;
    const audit = new Recorder();
    const tasksOf = (token: string) => new TaskClient(app, bearer(token).headers);

    beforeAll(async () => {
      const routes = moduleWith({ controllers: [Orders] }, (consumer) =>
        consumer
          .apply((request, response, next) => {
            loadMember(request);
            if (request.originalUrl.includes('gone')) return answer(response, 404, 'No such order');
            return request.originalUrl.includes('foreign') ? answer(response, 403, 'Not yours') : next();
          })
          .forRoutes(Orders),
      );
      const store = McpRedisModule.forRoot({ url: redis.url, keyPrefix: `${adapter}:` });
      app = await startApp({
        adapter,
        mcp: { secret: 's'.repeat(32) },
        imports: [auth(), routes, store, McpTasksModule.forRoot({})],
        providers: [verifier, Members, audit.provider],
      });
    });
    afterAll(() => app.close());

    describe.each([
      ['middleware', 'orders_refund', { id: '7' }],
      ['a guard', 'leave', {}],
    ])('where %s replaces the user', (_who, name, args) => {
      it("keeps a confirmed task for the token's subject, also with a new token", async () => {
        const { wire } = tasksOf('ann.1');
        const { requestState } = (await wire.call(name, args)).result;
        const round = { name, arguments: args, requestState, inputResponses: { confirm: YES } };
        expect((await tasksOf('bob.1').wire.send('tools/call', round)).error.code).toBe(-32602);
        const { taskId } = (await wire.send('tools/call', round)).result;
        for (const token of ['ann.1', 'ann.2'])
          expect((await tasksOf(token).ended(taskId)).result.content[0].text).toBe('member-ann');
        for (const token of ['bob.1', 'bob.1.other'])
          expect((await tasksOf(token).get(taskId)).error.message).toContain('Task not found');
      });

      it('asks a 2025-era client', async () => {
        const ann = await new OldClient(app.url).as('Bearer ann.1').initialize();
        expect((await ann.as('Bearer bob.1').call(name, args)).status).toBe(404);
        const call = await ann.as('Bearer ann.2').begin(name, args);
        expect(call.first.method).toBe('elicitation/create');
        expect(await ann.as('Bearer bob.1').answer(call.first)).toBeGreaterThanOrEqual(400);
        expect(await ann.as('Bearer ann.3').answer(call.first)).toBe(202);
        expect((await call.rest()).text).toBe('member-ann');
      });
    });

    it('gives the claims to the guards of each subscribed resource', async () => {
      const notifications = { resourceSubscriptions: ['cards://1', 'cards://2'] };
      const leaving = new AbortController();
      const options = { ...bearer('ann.1'), signal: leaving.signal };
      const stream = messagesOf(await app.wire.open('subscriptions/listen', { notifications }, options));
      expect((await stream.next()).value.params.notifications).toEqual(notifications);
      leaving.abort();
    });

    it("checks scopes before a route's middleware can say what exists", async () => {
      expect((await app.wire.call('orders_show', { id: 'gone' }, bearer('ann.1'))).text).toBe(
        'No such order',
      );
      const refused = await app.wire.call('orders_show', { id: 'gone' }, bearer('ann.1.other'));
      expect(challengeOf(refused)).toMatchObject({ status: 403, scope: 'orders' });
    });

    it("keeps a route's task from its owner's token that lacks the scope", async () => {
      const round = { name: 'orders_refund', arguments: { id: '7' } };
      const { wire } = tasksOf('ann.1');
      const { requestState } = (await wire.send('tools/call', round)).result;
      const answered = { ...round, requestState, inputResponses: { confirm: YES } };
      const { taskId } = (await wire.send('tools/call', answered)).result;
      expect(challengeOf(await tasksOf('ann.2.other').get(taskId))).toMatchObject({
        status: 403,
        scope: 'orders',
      });
    });

    it("audits whom a route's middleware refused", async () => {
      await app.wire.call('orders_show', { id: 'foreign' }, bearer('bob.1'));
      expect(audit.events.findLast(({ name }) => name === 'orders_show')).toMatchObject({
        outcome: 'denied',
        principal: 'member-bob',
        ran: false,
        error: { status: 403 },
      });
    });

    it("takes the test client's user for the claims of a token", async () => {
      const nobody = await createMcpTestClient(app.app);
      const show = (options) => nobody.with(options).callTool('orders_show', { id: '7' });
      const user = { sub: 'cy', scope: 'orders' };
      expect((await show({ user })).text).toBe('7 member-cy');
      await expect(show({})).rejects.toMatchObject({ status: 401 });
      await expect(show({ user: { sub: 'cy' } })).rejects.toMatchObject({ status: 403 });
      await expect(show({ user, ...bearer('forged') })).rejects.toMatchObject({ status: 401 });
      for (const protocolVersion of ['2026-07-28', '2025-11-25'] as const) {
        const cy = nobody.with({ user, protocolVersion, answers: { confirm: true } });
        expect((await cy.callTool('orders_refund', { id: '7' })).text).toBe('member-cy');
      }
    });
  });
});

describe.each(adapters)('a 401 that the app writes itself, on %s', (adapter) => {
  it('gets the challenge on the endpoint only', async () => {
    const guard = {
      canActivate(context) {
        context.switchToHttp().getResponse().status(401).send({ message: 'Locked' });
        return false;
      },
    };
    const app = await startApp({
      adapter,
      imports: [auth()],
      providers: [verifier, { provide: APP_GUARD, useValue: guard }],
      configure: (app) =>
        app.use((request, response, next) =>
          request.headers.authorization ? next() : answer(response, 401, 'Sign in'),
        ),
    });
    const replies = [
      await app.wire.open('tools/list'),
      await app.wire.open('tools/list', {}, bearer('ann.1')),
      await fetch(`${app.origin}/orders`),
    ];
    await app.close();
    const challenge = { status: 401, resource_metadata: METADATA_URL };
    expect(replies.map(challengeOf)).toEqual([
      challenge,
      { ...challenge, error: 'invalid_token' },
      { status: 401 },
    ]);
  });
});

describe.each(adapters)('an app-only route behind a list guard and a scope, on %s', (adapter) => {
  class Staff {
    canActivate = (context) => context.switchToHttp().getRequest().user.sub === 'ann';
  }
  @Controller('ledger')
  class Ledger {
    @Get() @UseGuards(Staff) @Scopes('orders') @AppTool({ name: 'rows', visibility: ['app'] }) rows() {
      return 'rows';
    }
  }

  it('is listed and served only where all three agree', async () => {
    const app = await startApp({
      adapter,
      mcp: { listGuards: [Staff] },
      imports: [auth({ hideByScope: true }), McpAppsModule.forRoot({})],
      providers: [verifier],
      controllers: [Ledger],
    });
    const apps = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [APP_MIME_TYPE] } } };
    const attempt = async (token: string, capabilities: object) => {
      const wire = app.wire.with({ ...bearer(token), capabilities });
      const { text, error } = await wire.call('rows');
      return [(await wire.send('tools/list')).result.tools.length, text ?? error.code];
    };
    const outcomes = await Promise.all([
      attempt('ann.1', apps),
      attempt('ann.1', {}),
      attempt('bob.1', apps),
      attempt('bob.1', {}),
      attempt('ann.1.other', apps),
    ]).finally(app.close);
    expect(outcomes).toEqual([
      [1, 'rows'],
      [0, -32021],
      [0, 403],
      [0, 403],
      [0, 403],
    ]);
  });
});
