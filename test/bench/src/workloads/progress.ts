import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { Body, Controller, Injectable, Post, Res } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import * as peer from '@rekog/mcp-nest';
import { McpContext, Tool } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { textResult } from '../catalogue/tools.js';
import { zodTools } from '../catalogue/zod-schemas.js';
import { modernRequest, readWhole, send } from '../client.js';
import { answer } from '../servers/floor.js';
import { verifyCall } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

const tool = { name: 'search_archives', description: 'Search each archive in turn' };
const [{ schema, run }] = zodTools;
class SearchDto extends createDto.search() {}

const steps = Array.from({ length: 10 }, (_, index) => ({
  progress: index + 1,
  total: 10,
  message: `Searched archive ${index + 1}`,
}));

/** Each step takes a turn of the event loop, as one that waits for a database would. */
async function search(query: object, report: (step: (typeof steps)[number]) => unknown) {
  for (const step of steps) {
    await setImmediate();
    await report(step);
  }
  return run(query);
}

const notification = (step: object, { progressToken }: any) => ({
  method: 'notifications/progress',
  params: { progressToken, ...step },
});

@Injectable()
class KitService {
  @Tool(tool)
  search(query: SearchDto, context: McpContext) {
    return search(query, ({ progress, total, message }) => context.progress(progress, total, message));
  }
}

@peer.McpController()
class PeerController {
  @peer.Tool({ ...tool, parameters: schema })
  async search(@Payload() query: object, @Ctx() context: any) {
    return textResult(await search(query, (step) => context.reportProgress(step)));
  }
}

const callOnSdk = async (query: object, { mcpReq }: any) =>
  textResult(await search(query, (step) => mcpReq.notify(notification(step, mcpReq._meta))));

@Controller('mcp')
class FloorController {
  @Post()
  async search(@Body() { id, params }: any, @Res() reply: any) {
    const response = (reply.raw ?? reply).writeHead(200, { 'content-type': 'text/event-stream' });
    const found = await search(params.arguments, (step) =>
      response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...notification(step, params._meta) })}\n\n`),
    );
    response.end(`data: ${answer(id, textResult(found))}\n\n`);
  }
}

const _meta = { progressToken: 'search-1' };

export default {
  description: 'the small call with 10 progress notifications, as an event stream',
  ...compare({
    kit: { providers: [KitService] },
    mcpNest: { controllers: [PeerController] },
    sdk: { tools: { [tool.name]: { schema, call: callOnSdk } } },
    floor: { controllers: [FloorController] },
  }),
  async verify(server) {
    const request = await verifyCall(server, { ...smallCall, name: tool.name }, (params) =>
      modernRequest('tools/call', { ...params, _meta }),
    );
    const expected = steps.map((step) => ({ jsonrpc: '2.0', ...notification(step, _meta) }));
    assert.deepEqual((await send(server, request)).earlier, expected, 'wrong progress');
    return readWhole(server, request, JSON.stringify(expected).length);
  },
} satisfies WorkloadDefinition;
