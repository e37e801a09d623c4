import 'reflect-metadata';
import assert from 'node:assert/strict';
import {
  Body,
  Controller,
  HttpCode,
  type MiddlewareConsumer,
  Module,
  Param,
  ParseIntPipe,
  Post,
  UseGuards,
  ValidationPipe,
} from '@nestjs/common';
import { APP_PIPE } from '@nestjs/core';
import { Tool } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { keyOf, Role, RolesGuard } from '../catalogue/staff.js';
import { tools } from '../catalogue/tools.js';
import { type McpRequest, modernRequest, requestId, resultOf, send, withHeaders } from '../client.js';
import { assertRefused } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

const name = 'search_store';
const [{ run }] = tools;
class SearchDto extends createDto.search() {}

@Controller('stores/:storeId')
@UseGuards(RolesGuard)
class StoresController {
  @Post('search')
  @HttpCode(200)
  @Role('support')
  @Tool({ name, description: "Search a store's orders" })
  search(@Param('storeId', ParseIntPipe) storeId: number, @Body() query: SearchDto) {
    return { ...run(query), storeId };
  }
}

@Module({
  controllers: [StoresController],
  providers: [{ provide: APP_PIPE, useValue: new ValidationPipe({ transform: true, whitelist: true }) }],
})
class StoresModule {
  configure(consumer: MiddlewareConsumer) {
    consumer
      .apply(({ headers }, response, next) =>
        headers['x-request-id'] ? next() : response.writeHead(400).end(),
      )
      .forRoutes(StoresController);
  }
}

const storeId = 12;
const asTool = (query: object) => modernRequest('tools/call', { name, arguments: { storeId, ...query } });
const byRest = (query: object): McpRequest => ({
  path: `/stores/${storeId}/search`,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(query),
});

export default {
  description: 'a route as a tool, with middleware, a guard and `ValidationPipe`',
  ...compare({ kit: { imports: [StoresModule] }, floor: { imports: [StoresModule] } }),
  async verify(server) {
    const isRest = server.spec.role === 'floor';
    const headers = { ...keyOf('support'), 'x-request-id': `${requestId}` };
    const call = (change = {}, headerChange = {}) =>
      withHeaders((isRest ? byRest : asTool)({ ...smallCall.input, ...change }), {
        ...headers,
        ...headerChange,
      });

    const answer = await send(server, call());
    const found = isRest ? answer.message : resultOf(answer).structuredContent;
    assert.deepEqual(found, { ...smallCall.output, storeId }, `wrong answer ${JSON.stringify(found)}`);
    await assertRefused(server, call({ limit: 101 }), 'what the DTO forbids');
    await assertRefused(server, call({}, keyOf('finance')), 'what the guard forbids');
    await assertRefused(server, call({}, { 'x-request-id': '' }), 'what the middleware forbids');
    return call();
  },
} satisfies WorkloadDefinition;
