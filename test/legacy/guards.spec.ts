import {
  type CanActivate,
  type ExecutionContext,
  Injectable,
  Scope,
  SetMetadata,
  UnauthorizedException,
  UseGuards,
} from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Throttle, ThrottlerGuard, ThrottlerModule } from '@nestjs/throttler';
import { Arg, ElicitContext, McpNotifier, RequestStateStore, Resource, Tool } from 'nest-mcp-kit';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { NO, OldClient } from './old-client.js';
import { TOOLS_CHANGED, UPDATED } from './shop.js';

const revoked = new Set<string>();
const uri = 'bank://statement';
let scopes = 0;

/** A token is a name and a number. */
class Auth implements CanActivate {
  canActivate(context: ExecutionContext) {
    if (Reflect.getMetadata('public', context.getHandler())) return true;
    const request = context.switchToHttp().getRequest();
    const token = request.headers.authorization;
    if (!token || revoked.has(token)) throw new UnauthorizedException();
    request.user = { sub: token.split('.')[0] };
    return true;
  }
}

@Injectable()
class Bank {
  @Tool({ name: 'pay', description: 'Guarded.', confirm: 'Pay?' })
  @UseGuards(Auth)
  pay() {
    return 'Done.';
  }

  @Tool({ name: 'open', description: 'Public.', confirm: 'Go on?' })
  @SetMetadata('public', true)
  open() {
    return 'Done.';
  }

  @Tool({ name: 'limited', description: 'One round only.', confirm: 'Go on?' })
  @Throttle({ default: { limit: 1, ttl: 60_000 } })
  limited() {
    return 'Done.';
  }

  @Tool({ name: 'route', description: 'Mirrors a header.' })
  route(@Arg('region', { header: 'Region' }) region: string) {
    return region;
  }

  @Resource(uri, { name: 'statement' })
  @UseGuards({ canActivate: () => !revoked.has(uri) })
  statement() {
    return 'Nothing.';
  }
}

@Injectable({ scope: Scope.REQUEST })
class Scoped {
  private readonly serial = ++scopes;

  @Tool({ name: 'scoped', description: 'Built for each round.' })
  async ask(ctx: ElicitContext) {
    const first = await ctx.memo('serial', () => this.serial);
    await ctx.confirm('go', 'Go on?');
    return `${ctx.principal} ${this.serial - first}`;
  }
}

afterEach(() => revoked.clear());

describe.each(adapters)('on %s', (adapter) => {
  describe.each(['global', 'method'])('with a %s guard', (level) => {
    let app: TestApp;
    let alice: OldClient;
    const global = level === 'global';
    beforeAll(async () => {
      const guards = [ThrottlerGuard, ...(global ? [Auth] : [])];
      app = await startApp({
        adapter,
        imports: [ThrottlerModule.forRoot([{ limit: 1000, ttl: 60_000 }])],
        providers: [Bank, Scoped, ...guards.map((useClass) => ({ provide: APP_GUARD, useClass }))],
      });
    });
    beforeEach(async () => void (alice = await new OldClient(app.url).as('alice.1').initialize()));
    afterAll(() => app.close());

    it.each([
      ['pay', 'alice.1', 'alice.1'],
      ['pay', 'alice.1', 'alice.2'],
      ['pay', 'alice.2', 'alice.3'],
      ['open', 'alice.1', 'alice.1'],
      ['open', 'alice.2', global ? 'alice.3' : 'alice.2'],
    ])('completes %s, called by %s and answered by %s', async (tool, caller, answerer) => {
      const call = await alice.as(caller).begin(tool);
      expect(await alice.as(answerer).answer(call.first)).toBe(202);
      expect((await call.rest()).text).toBe('Done.');
    });

    it.each(['pay', 'open'])('lets nobody else answer or cancel %s', async (tool) => {
      const call = await alice.begin(tool);
      for (const other of [
        alice.as('bob.1'),
        alice.with({ authorization: undefined }),
        await alice.initialize(),
      ]) {
        expect(await other.answer(call.first, NO)).toBeGreaterThanOrEqual(400);
        await other.cancel(call);
      }
      await alice.answer(call.first);
      expect((await call.rest()).text).toBe('Done.');
    });

    it('takes a cancellation with a refreshed token', async () => {
      const call = await alice.as('alice.2').begin('pay');
      await alice.as('alice.2').cancel(call);
      expect((await call.next()).method).toBe('notifications/cancelled');
    });

    it("keeps a session's settings and stream from other callers", async () => {
      const bob = alice.as('bob.1');
      const replies = [
        await bob.fetch(),
        await bob.send('resources/subscribe', { uri }),
        await bob.send('resources/unsubscribe', { uri }),
        await bob.send('logging/setLevel', { level: 'debug' }),
      ];
      expect(replies.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
    });

    it('runs the guards in every round', async () => {
      const call = await alice.begin('pay');
      revoked.add('alice.1');
      await alice.as('alice.2').answer(call.first);
      expect((await call.rest()).error.code).toBe(401);
      expect((await alice.call('pay')).status).toBe(401);
    });

    it('throttles a later round', async () => {
      const call = await alice.begin('limited');
      await alice.answer(call.first);
      expect((await call.rest()).error.code).toBe(429);
      const { status, headers } = await alice.call('limited');
      expect([status, headers.has('retry-after')]).toEqual([429, true]);
    });

    it('builds request-scoped providers for each round', async () => {
      const call = await alice.begin('scoped');
      await alice.answer(call.first);
      expect((await call.rest()).text).toBe(`${global ? 'alice' : undefined} 1`);
    });

    it('checks an Mcp-Param header that is present', async () => {
      expect((await alice.call('route', { region: 'eu' })).text).toBe('eu');
      const reply = await alice.with({ 'mcp-param-region': 'us' }).call('route', { region: 'eu' });
      expect(reply).toMatchObject({ status: 400, error: { code: -32020 } });
    });

    it('checks the right to a subscription again for each stream', async () => {
      const firstHeard = async () => {
        const stream = await alice.open();
        await app.app.get(McpNotifier).resourceUpdated(uri);
        await app.app.get(McpNotifier).toolsChanged();
        return (await stream.next().finally(stream.leave)).method;
      };
      await alice.send('resources/subscribe', { uri });
      expect(await firstHeard()).toBe(UPDATED);
      revoked.add(uri);
      expect(await firstHeard()).toBe(TOOLS_CHANGED);
      jest.spyOn(app.app.get(RequestStateStore), 'claim').mockRejectedValueOnce(new Error('Down.'));
      expect(await firstHeard()).toBe(TOOLS_CHANGED);
      expect((await alice.send('resources/subscribe', { uri })).status).toBe(403);
    });

    if (global) {
      it("refuses a stranger, and a question in another's session", async () => {
        expect(
          (await new OldClient(app.url).send('initialize', { protocolVersion: '2025-11-25' })).status,
        ).toBe(401);
        expect((await alice.as('bob.1').call('pay')).status).toBe(404);
      });
    } else {
      it('serves a client that signs in after initialize, and binds its call', async () => {
        const late = (await new OldClient(app.url).initialize()).as('alice.1');
        expect((await late.send('resources/subscribe', { uri })).result).toEqual({});
        const call = await late.begin('pay');
        await late.as('bob.1').cancel(call);
        expect(await late.as('bob.1').answer(call.first, NO)).toBe(400);
        await late.answer(call.first);
        expect((await call.rest()).text).toBe('Done.');
      });
    }
  });
});
