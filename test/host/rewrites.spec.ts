import {
  Body,
  Controller,
  Injectable,
  Post,
  Query,
  UseGuards,
  UseInterceptors,
  ValidationPipe,
} from '@nestjs/common';
import { Expose, Type } from 'class-transformer';
import { IsBoolean, IsDate, IsInt, IsObject, IsOptional, IsString, Max } from 'class-validator';
import { Arg, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task, TaskContext } from 'nest-mcp-kit/tasks';
import { adapters } from '../support/app.js';
import { Wire } from '../support/wire.js';
import { TaskClient } from '../tasks/harness.js';
import { requestOf, useApp } from './support.js';

class Search {
  @IsOptional() @IsString() tenant?: string;
  @IsOptional() @IsBoolean() withDeleted?: boolean;
  @IsOptional() @IsDate() @Type(() => Date) since?: Date;
  @IsOptional() @IsObject() where?: object;
}

class Page {
  @IsOptional({ always: true }) @IsInt({ always: true }) page?: number;
}

class Grant {
  @Expose() @IsInt({ always: true }) @Max(5, { groups: ['create'] }) days!: number;
  @IsOptional({ always: true }) @IsString({ always: true }) role?: string;
}

class Id {
  toJSON = () => 'abc123';
}

let change: (request: any) => unknown;
const guard = { canActivate: (context) => (change(requestOf(context)), true) };
const interceptor = { intercept: (context, next) => (change(requestOf(context)), next.handle()) };
let later: (request: any) => unknown;
const laterGuard = { canActivate: (context) => (later(requestOf(context)), true) };
const laterInterceptor = { intercept: (context, next) => (later(requestOf(context)), next.handle()) };
const mapping =
  (convert: (value: any) => unknown, places = ['body', 'query', 'params']) =>
  (request) => {
    for (const place of places)
      for (const key in request[place]) request[place][key] = convert(request[place][key]);
  };
const trim = mapping((value) => value.trim?.() ?? value);
const listing = new ValidationPipe({ groups: ['list'] });
const creating = new ValidationPipe({
  groups: ['create'],
  transformOptions: { excludeExtraneousValues: true },
});

@Injectable()
class Desk {
  @UseGuards(guard) @Tool({ name: 'guard' }) guarded(search: Search) {
    return search;
  }
  @UseInterceptors(interceptor) @Tool({ name: 'interceptor' }) intercepted(search: Search) {
    return search;
  }
  @UseGuards(guard, laterGuard) @Tool({ name: 'guards' }) guards(search: Search) {
    return search;
  }
  @UseGuards(guard) @UseInterceptors(laterInterceptor) @Tool({ name: 'both' }) both(search: Search) {
    return search;
  }
  @UseInterceptors(interceptor, laterInterceptor) @Tool({ name: 'interceptors' }) interceptors(
    search: Search,
  ) {
    return search;
  }
  @UseInterceptors(interceptor)
  @Task({ deferred: true })
  @Tool({ name: 'task' })
  async task(search: Search, context: TaskContext) {
    await context.start();
    return search;
  }
  @Tool({ name: 'arg_pipes' }) args(
    @Arg('paging', listing) paging: Page,
    @Arg('grant', creating) grant: Grant,
  ) {
    return { ...paging, ...grant };
  }
}

@Controller('grants')
class Grants {
  @Post() @Tool({ name: 'route_pipes' }) create(@Query(listing) page: Page, @Body(creating) grant: Grant) {
    return { ...page, ...grant };
  }
  @UseInterceptors(interceptor) @Post('search') @Tool({ name: 'route' }) search(@Body() search: Search) {
    return search;
  }
}

describe.each(adapters)('on %s', (adapter) => {
  const t = useApp({
    adapter,
    imports: [McpTasksModule.forRoot()],
    providers: [Desk],
    controllers: [Grants],
  });
  const text = async (name, args) => (await t.wire.call(name, args)).text;

  describe.each(['guard', 'interceptor'])("the method gets its %s's change", (name) => {
    const sent = { tenant: 'theirs', withDeleted: true };
    it.each<[(request: any) => unknown, object]>([
      [({ query }) => delete query.withDeleted, { tenant: 'theirs' }],
      [({ query }) => (query.tenant = new Id()), { ...sent, tenant: 'abc123' }],
      [({ query }) => (query.tenant = 7), { ...sent, tenant: '7' }],
      [({ query }) => (query.tenant ??= 'default'), sent],
      [({ query }) => (query.since = new Date(0)), { ...sent, since: '1970-01-01T00:00:00.000Z' }],
      [({ query }) => (query.where = { owner: 'ann' }), { ...sent, where: { owner: 'ann' } }],
      [
        ({ params, query }) => ((params.tenant = { id: 1 }), (query.tenant = 'mine')),
        { ...sent, tenant: 'mine' },
      ],
      [({ body }) => (body.tenant = 'mine'), { ...sent, tenant: 'mine' }],
      [({ body, params }) => Object.assign(body, params), sent],
    ])('%s', async (rewrite, expected) => {
      change = rewrite;
      expect(JSON.parse(await text(name, sent))).toEqual(expected);
    });

    it('or is not run, if a new query lacks an argument', async () => {
      change = (request) => (request.query = {});
      const { text, error } = await t.wire.call(name, sent);
      expect(error?.message ?? text).toBe('The argument "tenant" is not in the query that the app has set.');
    });

    it('or is not run, if one enhancer sets two values', async () => {
      change = (request) => (trim(request), (request.body.tenant = 'mine'));
      const { text, error } = await t.wire.call(name, { tenant: ' theirs' });
      expect(error?.message ?? text).toContain('"tenant" was given different values');
    });

    it.each(['01234', '9007199254740993'])('but keeps %s when a copy is made a number', async (tenant) => {
      change = mapping(Number, ['query']);
      expect(JSON.parse(await text(name, { tenant }))).toEqual({ tenant });
    });

    it.each<[string, (request: any) => unknown, string]>([
      [
        'tenant=theirs',
        (request) => (request.query = { tenant: request.url.split('=')[1] }),
        "endpoint's URL",
      ],
      ['with_deleted=true', ({ query }) => (query.withDeleted = query.with_deleted), "endpoint's URL"],
      ['role=admin', ({ body, query }) => Object.assign(body, query), 'unknown key "role"'],
    ])("but not a value from the endpoint's ?%s", async (query, rewrite, refusal) => {
      change = rewrite;
      const { text, error } = await new Wire(`${t.url}?${query}`).call(name, { tenant: 'mine' });
      expect(error?.message ?? text).toContain(refusal);
    });
  });

  describe.each(['guards', 'both', 'interceptors'])('a later one of %s', (name) => {
    it.each(['body', 'query', 'params'])('sees, and does not undo, a change in %s', async (place) => {
      let seen;
      change = (request) => ((request[place].tenant = 'mine'), delete request[place].withDeleted);
      later = (request) => {
        mapping((value) => (value === 'true' ? true : value))(request);
        trim(request);
        seen = [request.body, request.query, request.params].map((values) => ({ ...values }));
      };
      expect(await text(name, { tenant: ' theirs', withDeleted: true })).toBe('{"tenant":"mine"}');
      expect(seen).toEqual(Array(3).fill({ tenant: 'mine' }));
    });

    it.each(['body', 'query'])('can change an object in %s that was copied', async (place) => {
      change = mapping((value) => ({ ...value }), ['query']);
      later = (request) => (request[place].where.owner = 'ann');
      expect(await text(name, { where: { owner: 'bob' } })).toBe('{"where":{"owner":"ann"}}');
    });
  });

  it("does not take a client's key for the app's in a task", async () => {
    change = ({ body, headers }) => headers['x-restricted'] && delete body.role;
    const result = await new TaskClient(t, { 'x-restricted': '1' }).resultOf('task', { role: 'admin' });
    expect(result.content[0].text).toContain('unknown key "role"');
  });

  it("passes on a field that the app adds to a route's body", async () => {
    change = ({ body }) => (body.createdBy = 'ann');
    expect(JSON.parse(await text('route', { tenant: 'a' }))).toEqual({ tenant: 'a', createdBy: 'ann' });
    expect(await text('route', { createdBy: 'bob' })).toContain('unknown key "createdBy"');
  });

  it.each([
    ['route_pipes', (grant) => grant],
    ['arg_pipes', (grant) => ({ paging: {}, grant })],
  ])("validates each parameter of %s by its own pipe's options", async (name, args) => {
    expect(JSON.parse(await text(name, args({ days: 5 })))).toEqual({ days: 5 });
    expect(await text(name, args({ days: 6 }))).toContain('days: must be at most 5');
    expect(await text(name, args({ days: 5, role: 'admin' }))).toContain('unknown key "role"');
  });
});
