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
import { adapters } from '../support/app.js';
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
  const t = useApp({ adapter, providers: [Desk], controllers: [Grants] });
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
    ])('%s', async (rewrite, expected) => {
      change = rewrite;
      expect(JSON.parse(await text(name, sent))).toEqual(expected);
    });

    it('or is not run, if a new query lacks an argument', async () => {
      change = (request) => (request.query = {});
      const { text, error } = await t.wire.call(name, sent);
      expect(error?.message ?? text).toBe('The argument "tenant" is not in the query that the app has set.');
    });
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
