import { type ExecutionContext, Inject, Injectable, Scope, UseGuards } from '@nestjs/common';
import { APP_GUARD, REQUEST } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { Throttle, ThrottlerGuard, ThrottlerModule } from '@nestjs/throttler';
import { IsIn } from 'class-validator';
import {
  Arg,
  Complete,
  McpError,
  McpExtension,
  McpModule,
  McpRegistry,
  Prompt,
  Resource,
  Tool,
} from 'nest-mcp-kit';
import type { Call, Entry } from 'nest-mcp-kit/extension';
import { adapters, type AppSetup, bootError, startApp, type TestApp } from '../support/app.js';
import {
  connect,
  eras,
  everyList,
  LIST_METHODS,
  namesIn,
  Role,
  roleOf,
  RolesGuard,
  SignInGuard,
} from './support.js';

class RegionDto {
  @IsIn(['secret-north', 'secret-south']) region!: string;
}

@Injectable({ scope: Scope.REQUEST })
class ScopedRolesGuard {
  constructor(@Inject(REQUEST) private readonly request: any) {}

  canActivate(context: ExecutionContext) {
    const role = roleOf(context);
    return !role || this.request.user.roles.includes(role);
  }
}

const none = () => {};

/** One open and one restricted entry in each list. */
function shop(onClass: ClassDecorator = none, onMethod: MethodDecorator = none) {
  @onClass
  @Injectable()
  class Shop {
    @Tool({ name: 'open' }) a() {}
    @Resource('shop://open', { name: 'open' }) b() {}
    @Resource('shop://open/{id}', { name: 'open' }) c(@Arg('id') _id: string) {}
    @Prompt({ name: 'open' }) d() {}
    @onMethod @Role('admin') @Tool({ name: 'secret' }) e(_input: RegionDto) {}
    @onMethod @Role('admin') @Resource('shop://secret', { name: 'secret' }) f() {}
    @onMethod @Role('admin') @Resource('shop://secret/{id}', { name: 'secret' }) g(@Arg('id') _id: string) {}
    @onMethod @Role('admin') @Prompt({ name: 'secret' }) h(_input: RegionDto) {}
  }
  return Shop;
}

@Injectable()
class Suggestions {
  @Complete({ resource: 'shop://secret/{id}', argument: 'id' }) ids() {
    return ['secret-1'];
  }
}

const globally = (useClass: any) => ({ provide: APP_GUARD, useClass });
const signIn = globally(SignInGuard);
const placements: Record<string, (guard: any) => AppSetup> = {
  global: (guard) => ({ providers: [signIn, globally(guard), shop()] }),
  module: (guard) => ({ providers: [signIn, shop()], mcp: { guards: [guard] } }),
  class: (guard) => ({ providers: [shop(UseGuards(SignInGuard, guard))] }),
  method: (guard) => ({ providers: [signIn, shop(none, UseGuards(guard))] }),
};

const OPEN = Array(4).fill(['open']);
const ALL = Array(4).fill(['open', 'secret']);

let t: TestApp;
afterEach(() => t?.close());

describe.each(adapters)('per-caller lists on %s', (adapter) => {
  const start = async (setup: AppSetup, listGuards: any[] = [RolesGuard]) =>
    (t = await startApp({ adapter, ...setup, mcp: { listGuards, ...setup.mcp } }));

  describe.each([RolesGuard, ScopedRolesGuard].map((guard) => [guard.name, guard]))('%s', (_name, guard) => {
    it.each(Object.keys(placements))('filters every list as a %s guard, in both eras', async (place) => {
      await start(placements[place](guard), [SignInGuard, guard]);
      for (const era of eras) {
        const callers = await Promise.all([connect(t.url, era, 'clerk'), connect(t.url, era, 'admin')]);
        expect(await Promise.all(callers.map(everyList))).toEqual([OPEN, ALL]);
        expect((await callers[0].call('secret', { region: 'secret-north' })).status).toBe(403);
      }
    });
  });

  it('never marks a list as public, even for a caller who sees all of it', async () => {
    await start({ ...placements.global(RolesGuard), mcp: { cache: { cacheScope: 'public', ttlMs: 5000 } } });
    const admin = await connect(t.url, '2026', 'admin');
    for (const method of LIST_METHODS)
      expect((await admin.send(method)).result).toMatchObject({ cacheScope: 'private', ttlMs: 5000 });
  });

  it('charges the throttler once a list, and no tool at all', async () => {
    const limited = shop(none, Throttle({ default: { limit: 1, ttl: 60_000 } }));
    await start({
      imports: [ThrottlerModule.forRoot([{ limit: 10, ttl: 60_000 }])],
      providers: [signIn, globally(ThrottlerGuard), globally(RolesGuard), limited],
    });
    const admin = await connect(t.url, '2026', 'admin');
    for (const remaining of ['9', '8', '7'])
      expect((await admin.send('tools/list')).headers.get('x-ratelimit-remaining')).toBe(remaining);
    expect((await admin.call('secret', { region: 'secret-north' })).status).toBe(200);
    expect((await admin.call('secret', { region: 'secret-north' })).status).toBe(429);
  });

  it.each(eras)('pages through what the caller sees, in %s', async (era) => {
    await start({ providers: [signIn, globally(RolesGuard)], mcp: { pageSize: 2 } });
    for (const name of 'abcdefghi') {
      const decorators = 'bdeg'.includes(name) ? [] : [Role('admin')];
      await t.app.get(McpRegistry).addTool({ name, decorators }, none);
    }
    const pagesOf = async (roles: string) => {
      const client = await connect(t.url, era, roles);
      const pages = [];
      let cursor;
      do {
        const { result } = await client.send('tools/list', { cursor });
        pages.push(result.tools.map(({ name }: any) => name).join(''));
        cursor = result.nextCursor;
        if (cursor) expect(Buffer.from(cursor, 'base64url').toString().at(-1)).toBe(pages.at(-1).at(-1));
      } while (cursor);
      return pages;
    };
    expect(await pagesOf('clerk')).toEqual(['bd', 'eg']);
    expect(await pagesOf('admin')).toEqual(['ab', 'cd', 'ef', 'gh', 'i']);
  });

  @McpExtension('com.example/by-name', { settings: false })
  class ByName {
    isListed({ request }: Call, { definition }: Entry) {
      return definition.name !== 'secret' || request.headers['x-roles'] === 'admin';
    }

    authorize(call: Call) {
      if (!this.isListed(call, call.entry!)) throw McpError.refusal(403, 'Forbidden resource');
    }
  }

  describe.each([
    ['a guard', () => start({ providers: [signIn, shop(UseGuards(RolesGuard)), Suggestions] })],
    ['an extension', () => start({ providers: [ByName, shop(), Suggestions] }, [])],
  ])('what %s hides', (_title, begin) => {
    it.each(eras)('shows in no completion and no hint, in %s', async (era) => {
      await begin();
      const answersTo = async (roles: string) => {
        const client = await connect(t.url, era, roles);
        const complete = (ref: object, name: string) =>
          client.send('completion/complete', { ref, argument: { name, value: '' } });
        const answers = await Promise.all([
          complete({ type: 'ref/prompt', name: 'secret' }, 'region'),
          complete({ type: 'ref/resource', uri: 'shop://secret/{id}' }, 'id'),
          client.call('secret', { regoin: 'x' }),
          client.send('prompts/get', { name: 'secret', arguments: { regoin: 'x' } }),
          client.call('secre'),
          client.send('prompts/get', { name: 'secre' }),
          client.send('resources/read', { uri: 'shop://secre' }),
        ]);
        const told = answers.map(({ result, error }) =>
          /secret|region/.test(JSON.stringify(result ?? error)),
        );
        return { lists: await everyList(client), told };
      };
      expect(await answersTo('clerk')).toEqual({ lists: OPEN, told: Array(7).fill(false) });
      expect(await answersTo('admin')).toEqual({
        lists: ALL,
        told: [true, true, true, true, false, false, false],
      });
    });
  });

  it("makes lists private for an extension's filter too, without advertising it", async () => {
    await start({ providers: [ByName, shop()], mcp: { cache: { cacheScope: 'public' } } }, []);
    expect((await t.wire.send('tools/list')).result.cacheScope).toBe('private');
    expect((await t.wire.send('server/discover')).result.capabilities.extensions).toBeUndefined();
  });
});

describe('listGuards at boot', () => {
  it('refuses a guard that guards no call, and what is no class', async () => {
    const listGuards: any[] = [RolesGuard, new SignInGuard()];
    const message = await bootError({ providers: [shop(), RolesGuard], mcp: { listGuards } });
    expect(message).toContain('RolesGuard in listGuards guards nothing.');
    expect(message).toContain('"listGuards" holds something that is no class.');
  });

  it('takes a guard that only entries of the registry have', async () => {
    @Injectable()
    class Plugins {
      constructor(private readonly registry: McpRegistry) {}

      onApplicationBootstrap() {
        const decorators = [UseGuards(RolesGuard), Role('admin')];
        return this.registry.addTool({ name: 'secret', decorators }, none);
      }
    }
    const app = await startApp({ providers: [signIn, Plugins], mcp: { listGuards: [RolesGuard] } });
    const toolsOf = async (roles: string) =>
      (await app.wire.send('tools/list', {}, { headers: { 'x-roles': roles } })).result.tools.length;
    const counts = [await toolsOf('admin'), await toolsOf('guest')];
    await app.close();
    expect(counts).toEqual([1, 0]);
  });

  it("follows a test's overrideGuard", async () => {
    const module = await Test.createTestingModule({
      imports: [McpModule.forRoot({ name: 'test', version: '1', listGuards: [RolesGuard] })],
      providers: [shop(none, UseGuards(RolesGuard))],
    })
      .overrideGuard(RolesGuard)
      .useValue({ canActivate: () => false })
      .compile();
    const app = module.createNestApplication({ logger: false, forceCloseConnections: true });
    await app.listen(0, '127.0.0.1');
    try {
      expect(await namesIn(await connect(`${await app.getUrl()}/mcp`, '2026', 'admin'))).toEqual(['open']);
    } finally {
      await app.close();
    }
  });
});
