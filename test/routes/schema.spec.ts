import {
  Body,
  Controller,
  DefaultValuePipe,
  Delete,
  Get,
  Param,
  ParseIntPipe,
  Patch,
  Post,
  Put,
  Query,
  Req,
  ValidationPipe,
} from '@nestjs/common';
import * as nest from '@nestjs/common';
import { ApiParam, ApiQuery } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { IsInt, IsOptional, IsString, Min } from 'class-validator';
import { Arg, Tool } from 'nest-mcp-kit';
import { z } from 'zod';
import { adapters, startApp, type TestApp } from '../support/app.js';

class PageDto {
  @IsOptional() @Type(() => Number) @IsInt() @Min(1) page?: number;
  @IsOptional() @IsString({ each: true }) tags?: string[];
}
class OrderDto {
  @IsOptional() @IsInt() id?: number;
  @IsString() note!: string;
}
class ShopDto {
  @IsString() shop!: string;
}
class Order {
  constructor(readonly key: string) {}
}
const load = { transform: (key: string) => new Order(key.toUpperCase()) };
const decode = { transform: (code: string) => parseInt(code, 36) };
const split = { transform: (text: string) => text.split(',') };
const seen = ({ params, query, body }: any) => ({ params, query, body });

@Controller('shops/:shop/orders')
class Orders {
  @Get() @Tool() list(@Param() path: ShopDto, @Query() page: PageDto, @Req() request: any) {
    return { path, page, ...seen(request) };
  }
  @Get('find')
  @Tool()
  @ApiParam({ name: 'shop', description: 'The shop' })
  @ApiQuery({ name: 'state', enum: ['open', 'paid'], description: 'Which orders' })
  @ApiQuery({ name: 'ids', required: false, example: 'a,b' })
  find(
    @Query('state') state: string,
    @Query('size', new DefaultValuePipe(20), ParseIntPipe) size: number,
    @Query('text') text: string | undefined,
    @Query('ids', new DefaultValuePipe(''), split) ids: string[],
  ) {
    return { state, size, text, ids };
  }
  @Get(':key') @Tool() show(@Param('key', load) order: Order, @Param() all: Record<string, string>) {
    return { order, all };
  }
  @Put(':id') @Tool() replace(
    @Param('id', ParseIntPipe) id: number,
    @Body() order: OrderDto,
    @Req() request: any,
  ) {
    return { id, order, ...seen(request) };
  }
  @Patch(':id') @Tool() annotate(
    @Body('note') note: string,
    @Body('by') @Arg('by', { optional: true }) by: string,
  ) {
    return { note, by };
  }
  @Post() @Tool({ annotations: { destructiveHint: false, idempotentHint: true } }) create() {}
  @Get('short/:code') @ApiParam({ name: 'code', type: String }) @Tool() short(
    @Param('code', decode) id: number,
  ) {
    return { id };
  }
  @Delete(':id') @Tool() remove() {}
}

describe.each(adapters)("a route's schema on %s", (adapter) => {
  let app: TestApp;
  let tools: Record<string, any>;
  const call = async (name: string, args: object) => {
    const { result, text } = await app.wire.call(`orders_${name}`, { shop: 's', ...args });
    return result.structuredContent ?? text;
  };
  beforeAll(async () => {
    app = await startApp({
      adapter,
      controllers: [Orders],
      configure: (host) => host.useGlobalPipes(new ValidationPipe({ transform: true })),
    });
    const { result } = await app.wire.send('tools/list');
    tools = Object.fromEntries(result.tools.map((tool) => [tool.name.replace('orders_', ''), tool]));
  });
  afterAll(() => app.close());

  it('joins whole DTOs, and puts each field in its place', async () => {
    expect(Object.keys(tools.list.inputSchema.properties)).toEqual(['shop', 'page', 'tags']);
    expect(await call('list', { page: 2, tags: ['a&b=c', 'é'] })).toEqual({
      path: { shop: 's' },
      page: { page: 2, tags: ['a&b=c', 'é'] },
      params: { shop: 's' },
      query: { page: '2', tags: ['a&b=c', 'é'] },
    });
    expect((await call('list', { tags: ['one'] })).page).toEqual({ tags: ['one'] });
    expect(await call('list', { page: 0 })).toMatch(/^Invalid arguments:\npage: /);
    expect(await call('list', { pag: 1 })).toMatch(/^Invalid arguments:\npag: /);
  });

  it('reads named parameters, their pipes and their swagger metadata', async () => {
    expect(tools.find.inputSchema).toEqual({
      type: 'object',
      properties: {
        shop: { type: 'string', description: 'The shop' },
        state: { type: 'string', enum: ['open', 'paid'], description: 'Which orders' },
        size: { type: 'integer', default: 20 },
        text: { type: 'string' },
        ids: { type: 'string', default: '', examples: ['a,b'] },
      },
      required: ['shop', 'state'],
      additionalProperties: false,
    });
    expect(await call('find', { state: 'open', ids: 'a,b' })).toEqual({
      state: 'open',
      size: 20,
      ids: ['a', 'b'],
    });
    expect(await call('find', { state: 'lost' })).toMatch(/^Invalid arguments:\nstate: /);
  });

  it('asks for the text that a pipe turns into an entity', async () => {
    expect(await call('short', { code: 'zz' })).toEqual({ id: 1295 });
    expect(tools.show.inputSchema.properties.key).toEqual({ type: 'string' });
    expect(await call('show', { key: 'k' })).toEqual({ order: { key: 'K' }, all: { shop: 's', key: 'k' } });
  });

  it('makes one required argument of a name in both the path and the body', async () => {
    expect(tools.replace.inputSchema.required).toEqual(['shop', 'id', 'note']);
    const order = { id: 7, note: 'n' };
    expect(await call('replace', order)).toEqual({
      id: 7,
      order,
      params: { shop: 's', id: '7' },
      query: {},
      body: order,
    });
    expect(await call('replace', { note: 'n' })).toMatch(/^Invalid arguments:\nid: /);
  });

  it('takes named fields of the body, which @Arg can describe', async () => {
    expect(tools.annotate.inputSchema.required).toEqual(['shop', 'id', 'note']);
    expect(await call('annotate', { id: '1', note: 'n', by: 'ann' })).toEqual({ note: 'n', by: 'ann' });
  });

  it("takes hints from the verb, and the author's before them", () => {
    const writes = { readOnlyHint: false, destructiveHint: true };
    expect(tools.list.annotations).toEqual({ readOnlyHint: true });
    expect(tools.replace.annotations).toEqual({ ...writes, idempotentHint: true });
    expect(tools.annotate.annotations).toEqual({ ...writes, idempotentHint: false });
    expect(tools.remove.annotations).toEqual({ ...writes, idempotentHint: true });
    expect(tools.create.annotations).toEqual({
      readOnlyHint: false,
      destructiveHint: false,
      idempotentHint: true,
    });
  });

  // Nest 11 has no "schema" option.
  (nest.StandardSchemaValidationPipe ? it : it.skip)(
    "keeps the rules of a parameter's Standard Schema",
    async () => {
      @Controller('pay')
      class Pay {
        @Post(':code') @Tool() send(
          @Param('code', { schema: z.string().length(3) }) code: string,
          @Body({
            schema: z.object({
              cents: z
                .number()
                .max(9)
                .transform((cents) => cents * 2),
            }),
          })
          body: object,
        ) {
          return { code, ...body };
        }
      }
      const { wire, close } = await startApp({
        adapter,
        controllers: [Pay],
        configure: (host) => host.useGlobalPipes(new nest.StandardSchemaValidationPipe()),
      });
      const send = (code: string, cents: number) => wire.call('pay_send', { code, cents });
      const [good, code, cents] = await Promise.all([
        send('EUR', 4),
        send('EURO', 4),
        send('EUR', 10),
      ]).finally(close);
      expect(good.result.structuredContent).toEqual({ code: 'EUR', cents: 8 });
      expect(code.text).toMatch(/^code: /);
      expect(cents.text).toMatch(/^Invalid arguments:\ncents: /);
    },
  );
});
