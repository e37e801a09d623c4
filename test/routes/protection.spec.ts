import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import {
  Body,
  Controller,
  Get,
  Inject,
  Injectable,
  Param,
  Post,
  Query,
  RequestMethod,
  Scope,
  UnauthorizedException,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { APP_GUARD, HttpAdapterHost, REQUEST } from '@nestjs/core';
import { raw } from 'express';
import { IsInt, IsOptional, IsString } from 'class-validator';
import { McpContext, Tool, ToolError } from 'nest-mcp-kit';
import { of, tap } from 'rxjs';
import { adapters, type AppSetup, startApp, type TestApp } from '../support/app.js';
import { until } from '../support/until.js';
import { answer, as, moduleWith, signIn } from './support.js';

class PayDto {
  @IsInt() cents!: number;
  @IsOptional() @IsString() owner?: string;
}

describe.each(adapters)("a route's protection on %s", (adapter) => {
  let app: TestApp;
  let paid: unknown[];
  let judge: (request: any, response: any) => boolean;
  const guard = { canActivate: (context) => judge(context.getArgs()[0], context.getArgs()[1]) };

  @Controller('admin/accounts')
  @UseGuards(guard)
  class Accounts {
    constructor(private readonly context: McpContext) {}
    @Get(':id') @Tool() get(@Param('id') id: string) {
      return { id, principal: this.context.principal, store: storage.getStore() };
    }
    @Post(':id/pay') @Tool() pay(
      @Param('id') id: string,
      @Query('memo') memo: string,
      @Body() payment: PayDto,
    ) {
      if (payment.cents === 13) throw new ToolError('Declined');
      paid.push({ id, memo, ...payment });
    }
  }
  const storage = new AsyncLocalStorage<string>();
  const get = (options?: object) => app.wire.call('accounts_get', { id: '7' }, options);
  const pay = (options?: object, cents = 5) =>
    app.wire.call('accounts_pay', { id: '7', memo: 'm', cents }, options);
  const start = async (bind: Parameters<typeof moduleWith>[1], setup?: AppSetup) =>
    (app = await startApp({ adapter, imports: [moduleWith({ controllers: [Accounts] }, bind)], ...setup }));
  const behind = (middleware: any, setup?: AppSetup) =>
    start((consumer) => consumer.apply(middleware).forRoutes(Accounts), setup);

  beforeEach(() => {
    paid = [];
    judge = () => true;
  });
  afterEach(() => app.close());

  it.each([
    ['the controller', (bound) => bound.forRoutes(Accounts), 401],
    ['a pattern', (bound) => bound.forRoutes('admin/*rest'), 401],
    [
      'a method',
      (bound) => bound.forRoutes({ path: 'admin/accounts/:id/pay', method: RequestMethod.POST }),
      200,
    ],
    [
      'all but one route',
      (bound) => bound.exclude({ path: 'admin/accounts/:id', method: RequestMethod.GET }).forRoutes(Accounts),
      200,
    ],
  ])('includes middleware bound to %s', async (_name, bind, statusOfGet) => {
    await start((consumer) => bind(consumer.apply(signIn)));
    const refused = await pay();
    expect(refused).toMatchObject({ status: 401, error: { message: 'Sign in' } });
    expect(refused.headers.get('www-authenticate')).toBe('Bearer');
    expect((await get()).status).toBe(statusOfGet);
    expect(paid).toEqual([]);
    await pay(as('ann'));
    expect(paid).toEqual([{ id: '7', memo: 'm', cents: 5 }]);
  });

  it("includes app.use('/admin')", async () => {
    await start(() => {}, { configure: (host) => host.use('/admin', signIn) });
    expect((await get()).status).toBe(401);
    expect((await get(as('ann'))).result.structuredContent.principal).toBe('ann');
  });

  if (adapter === 'fastify') {
    it.each(['onRequest', 'preValidation', 'preHandler'])('includes a %s hook', async (hook) => {
      const check = async (request, reply) => {
        if (!request.routeOptions.url.startsWith('/admin')) return;
        if (!request.headers.authorization) return reply.code(403).send({ message: 'Staff only' });
        request.user = { id: 'staff' };
      };
      await start(() => {}, {
        configure: (host) => host.getHttpAdapter().getInstance().addHook(hook, check),
      });
      expect(await get()).toMatchObject({ status: 403, error: { message: 'Staff only' } });
      expect((await get(as('ann'))).result.structuredContent.principal).toBe('staff');
    });
  } else {
    it('refuses a body that a raw parser has kept from the guards', async () => {
      await start(() => {}, { configure: (host) => host.use('/admin', raw({ type: '*/*' })) });
      expect((await pay()).error.message).toContain('Internal error');
      expect(app.logs.join()).toContain('reads a raw body');
      expect(paid).toEqual([]);
    });

    it('shows guards what middleware left in res.locals', async () => {
      await behind((_request, response, next) => ((response.locals.frozen = true), next()));
      judge = (_request, response) => !response.locals.frozen;
      expect((await pay()).status).toBe(403);
    });
  }

  it('keeps the store that middleware entered, and the call where middleware lost it', async () => {
    const pool = new AsyncResource('pool');
    await behind((request, response, next) =>
      pool.runInAsyncScope(() => storage.run('tenant', () => signIn(request, response, next))),
    );
    expect((await get(as('ann'))).result.structuredContent).toEqual({
      id: '7',
      principal: 'ann',
      store: 'tenant',
    });
  });

  const fail = (error: Error) => () => {
    throw error;
  };
  it.each([
    ['403', (_request, response) => answer(response, 403, 'No'), 403, 'No'],
    [
      'a redirect',
      (_request, response) => answer(response, 302, '', { location: '/login' }),
      403,
      'status 302',
    ],
    ['200', (_request, response) => answer(response, 200, 'cached'), 403, 'status 200'],
    ['404', (_request, response) => answer(response, 404, 'No account'), 200, 'No account'],
    ['403 and next()', (_request, response, next) => (answer(response, 403, 'No'), next()), 403, 'No'],
    ['an HttpException', fail(new UnauthorizedException('Expired')), 401, 'Expired'],
    ['an error', fail(new Error('db password')), 200, /^Internal error\. Reference: [\w-]+$/],
    ['a closed socket', (request) => void request.socket.destroy(new Error('reset')), 500, 'Internal error'],
  ])('stops where middleware answers with %s', async (_name, middleware, expected, words) => {
    await behind(middleware);
    const { status, error, text } = await pay();
    expect(status).toBe(expected);
    expect(error?.message ?? text).toMatch(words);
    expect(paid).toEqual([]);
  });

  it("keeps the route's limit on a body", async () => {
    await start(() => {});
    const { text } = await app.wire.call('accounts_pay', { id: '7', cents: 5, owner: 'a'.repeat(2_000_000) });
    expect(text).toMatch(/too large/i);
    expect(paid).toEqual([]);
  });

  it('passes on when to retry', async () => {
    await behind((_request, response) => answer(response, 429, 'Slow down', { 'Retry-After': '9' }));
    const { status, headers } = await pay();
    expect([status, headers.get('retry-after')]).toEqual([429, '9']);
  });

  it.each(['time runs out', 'the client leaves'])('lets go of silent middleware when %s', async (cause) => {
    let release: any;
    let closed = false;
    const silent = (request, response, next) => {
      request.setTimeout(1000);
      response.once('close', () => (closed = true));
      release = next;
    };
    await behind(silent, { mcp: { limits: cause === 'time runs out' ? { middlewareMs: 50 } : {} } });
    const controller = new AbortController();
    const pending = pay({ signal: controller.signal }).catch(() => {});
    await until(() => release);
    if (cause === 'time runs out') {
      expect(await pending).toMatchObject({ status: 500 });
      expect(app.logs.join()).toContain('POST /admin/accounts/:id/pay neither answered nor called next()');
    } else controller.abort();
    await until(() => closed);
    release();
    await app.wire.send('tools/list');
    expect(paid).toEqual([]);
  });

  it('tells middleware how the call ended', async () => {
    const statuses: number[] = [];
    await behind(
      (_request, response, next) => (response.on('finish', () => statuses.push(response.statusCode)), next()),
    );
    await pay();
    await pay({}, 13);
    judge = () => false;
    await pay();
    await until(() => statuses.length === 3);
    expect(statuses).toEqual([201, 422, 403]);
  });

  it('shows global middleware both requests, unless it leaves the endpoint out', async () => {
    const [all, counted] = [[], []] as string[][];
    const note = (urls) => (request, _response, next) => (urls.push(request.originalUrl), next());
    await start((consumer) => {
      consumer.apply(note(all)).forRoutes('{*path}');
      consumer.apply(note(counted)).exclude('mcp').forRoutes('{*path}');
    });
    await get();
    expect({ all, counted }).toEqual({ all: ['/mcp', '/admin/accounts/7'], counted: ['/admin/accounts/7'] });
  });

  it('shows guards the request that REST shows them, once', async () => {
    await behind(signIn);
    const seen: unknown[] = [];
    judge = ({ method, url, params, query, body, ip, route, routeOptions }) =>
      seen.push(
        JSON.stringify({ method, url, params, query, body, ip, route: route?.path ?? routeOptions.url }),
      ) > 0;
    await fetch(`${app.origin}/admin/accounts/7/pay?memo=m`, {
      method: 'POST',
      headers: { authorization: 'ann', 'content-type': 'application/json' },
      body: '{"cents":5}',
    });
    await pay(as('ann'));
    expect(seen).toEqual([seen[0], seen[0]]);
    expect(paid).toEqual([paid[0], paid[0]]);
  });

  it('gives the method what guards have changed', async () => {
    await behind(signIn);
    judge = ({ params, body }) =>
      Boolean(Object.assign(params, { id: 'own' }) && Object.assign(body, { owner: 'ann' }));
    await app.wire.call('accounts_pay', { id: '7', cents: 5, owner: 'bob' }, as('ann'));
    expect(paid).toEqual([{ id: 'own', cents: 5, owner: 'ann' }]);
  });

  it('tells a caller whom a global guard refuses nothing of the arguments', async () => {
    await start(() => {}, { providers: [{ provide: APP_GUARD, useValue: { canActivate: () => false } }] });
    expect(await app.wire.call('accounts_get', {})).toMatchObject({ status: 403, result: undefined });
  });

  it('keeps a cache that is keyed on the URL apart, and builds a scoped controller for the route', async () => {
    const cache = new Map<string, unknown>();
    @Injectable()
    class UrlCache {
      constructor(private readonly host: HttpAdapterHost) {}
      intercept(context, next) {
        const url = this.host.httpAdapter.getRequestUrl(context.switchToHttp().getRequest());
        return cache.has(url)
          ? of(cache.get(url))
          : next.handle().pipe(tap((value) => cache.set(url, value)));
      }
    }
    let built = 0;
    @Controller({ path: 'rates', scope: Scope.REQUEST })
    class Rates {
      private readonly serial = ++built;
      constructor(@Inject(REQUEST) private readonly request: any) {}
      @Get(':code') @UseInterceptors(UrlCache) @Tool() get() {
        return `${this.request.params.code} ${this.serial}`;
      }
    }
    app = await startApp({ adapter, controllers: [Rates] });
    const texts = [];
    for (const code of ['EUR', 'USD', 'EUR']) texts.push((await app.wire.call('rates_get', { code })).text);
    expect(texts).toEqual(['EUR 1', 'USD 2', 'EUR 1']);
  });
});
