import {
  type ExecutionContext,
  ForbiddenException,
  HttpException,
  Inject,
  Injectable,
  type MiddlewareConsumer,
  Module,
  Scope,
  UnauthorizedException,
  UseGuards,
} from '@nestjs/common';
import { APP_GUARD, REQUEST } from '@nestjs/core';
import { McpError, McpRegistry, Tool } from 'nest-mcp-kit';
import { of } from 'rxjs';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { connect, eras, namesIn, requestOf, SignInGuard } from './support.js';

/** What the guard does for each tool. */
let script: (tool: string, context: ExecutionContext) => any;

@Injectable()
class ScriptedGuard {
  canActivate(context: ExecutionContext) {
    return script(context.getHandler().name, context);
  }
}

@Injectable({ scope: Scope.REQUEST })
class FirstVisitGuard {
  constructor(@Inject(REQUEST) private readonly request: any) {}

  canActivate() {
    this.request.visits = (this.request.visits ?? 0) + 1;
    return this.request.visits === 1;
  }
}

@UseGuards(ScriptedGuard, FirstVisitGuard)
@Injectable()
class Tools {
  @Tool({ name: 'a' }) a() {}
  @Tool({ name: 'b' }) b() {}
  @Tool({ name: 'c' }) c() {}
}

/** On Fastify, Nest keeps its scope on the raw request. */
@Injectable({ scope: Scope.REQUEST })
class ScopedMiddleware {
  use(_request: unknown, _response: unknown, next: () => void) {
    next();
  }
}

@Module({})
class MiddlewareModule {
  configure(consumer: MiddlewareConsumer) {
    consumer.apply(ScopedMiddleware).forRoutes('mcp');
  }
}

const raise = (error: unknown) => {
  throw error;
};
const forB = (act: () => unknown) => (script = (tool) => tool !== 'b' || act());

describe.each(adapters)('list guards on %s', (adapter) => {
  let t: TestApp;
  beforeAll(async () => {
    t = await startApp({
      adapter,
      imports: [MiddlewareModule],
      mcp: { listGuards: [ScriptedGuard, FirstVisitGuard] },
      providers: [{ provide: APP_GUARD, useClass: SignInGuard }, Tools],
    });
  });
  afterAll(() => t.close());

  describe.each(eras)('in %s', (era) => {
    it.each<[string, () => unknown]>([
      ['false', () => false],
      ['nothing', () => undefined],
      ['a promise of false', async () => false],
      ['an observable of false', () => of(true, false)],
      ['an empty observable', async () => of()],
      ['a 403', () => raise(new ForbiddenException())],
      ['a later 401', async () => raise(new UnauthorizedException())],
      ['a refusal', () => raise(McpError.refusal(403, 'No.'))],
    ])('hide an entry by %s', async (_title, act) => {
      forB(act);
      expect(await namesIn(await connect(t.url, era))).toEqual(['a', 'c']);
    });

    it.each<[string, number, () => unknown]>([
      ['a bug', 500, () => raise(new TypeError('password'))],
      ['an outage', 503, async () => raise(new HttpException('password', 503))],
      ['a rate limit', 429, () => raise(new HttpException('Slow down.', 429))],
    ])('fail the list on %s, rather than shorten it', async (_title, status, act) => {
      forB(act);
      const answer = await (await connect(t.url, era)).send('tools/list');
      expect(answer).toMatchObject({ error: { code: status < 500 ? status : -32603 }, result: undefined });
      expect(answer.error.message).not.toContain('password');
      if (status >= 500) expect(t.logs.at(-1)).toContain('Tools.b failed');
    });

    it("keep their writes from other entries and from the list's response", async () => {
      const seen: unknown[] = [];
      script = (tool, context) => {
        const request = requestOf(context);
        const parts = [request, request.user, request.headers, request.params, request.query, request.body];
        seen.push([request.user.roles, ...parts.map((part) => part.mark)]);
        for (const part of parts) part.mark = tool;
        request.user = undefined;
        request.res.setHeader('x-mark', tool);
        context.switchToHttp().getResponse().status(418).header('x-mark', tool);
        return true;
      };
      const { status, headers, result } = await (await connect(t.url, era, 'clerk')).send('tools/list');
      expect(seen).toEqual(Array(3).fill([['clerk'], ...Array(6)]));
      expect([status, headers.get('x-mark'), result.tools.length]).toEqual([200, null, 3]);
    });

    it('may answer a denial on the response themselves', async () => {
      script = (tool, context) => {
        const response = context.switchToHttp().getResponse();
        if (tool === 'a') response.status(403).json({});
        if (tool === 'b') response.redirect('/login');
        return tool === 'c';
      };
      expect(await namesIn(await connect(t.url, era))).toEqual(['c']);
    });
  });
});

describe('a list of 500 entries', () => {
  async function askedFor(pageSize?: number) {
    const t = await startApp({ mcp: { guards: [ScriptedGuard], listGuards: [ScriptedGuard], pageSize } });
    try {
      for (let index = 100; index < 600; index++)
        await t.app.get(McpRegistry).addTool({ name: `t${index}` }, () => {});
      const asked = { entries: 0, afterAwait: 0 };
      let awaited = false;
      script = (tool) => {
        if (tool === 'handle') return true;
        if (asked.entries++ === 0) queueMicrotask(() => (awaited = true));
        if (awaited) asked.afterAwait++;
        return Number(tool.slice(1)) % 2 === 0;
      };
      return { listed: (await namesIn(t.wire)).length, ...asked };
    } finally {
      await t.close();
    }
  }

  it('asks a synchronous guard once an entry, with no await', async () => {
    expect(await askedFor()).toEqual({ listed: 250, entries: 500, afterAwait: 0 });
  });

  it('stops asking once the page is full', async () => {
    expect(await askedFor(10)).toMatchObject({ listed: 10, entries: 21 });
  });
});
