import { Body, Controller, Header, HttpCode, Post } from '@nestjs/common';
import type { Gate } from '../catalogue/confirmation.js';
import { listing } from '../catalogue/listing.js';
import { textResult, tools } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from './nest.js';

const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
const listJson = JSON.stringify({ tools: listing });

export async function start(adapter: Adapter, gate?: Gate) {
  const call = ({ name, arguments: input, inputResponses }) =>
    gate?.(input, inputResponses) ?? textResult(toolsByName.get(name).run(input));

  @Controller('mcp')
  class FloorController {
    @Post()
    @HttpCode(200)
    @Header('content-type', 'application/json')
    handle(@Body() { id, method, params }: any) {
      const result = method === 'tools/list' ? listJson : JSON.stringify(call(params));
      return `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
    }
  }
  return listen(await createApp(adapter, { controllers: [FloorController] }));
}
