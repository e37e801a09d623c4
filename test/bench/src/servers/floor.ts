import { Body, Controller, Header, HttpCode, Post } from '@nestjs/common';
import { listing } from '../catalogue/listing.js';
import { textResult, tools } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from './nest.js';

const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
const listJson = JSON.stringify({ tools: listing });

@Controller('mcp')
class FloorController {
  @Post()
  @HttpCode(200)
  @Header('content-type', 'application/json')
  handle(@Body() { id, method, params }: any) {
    const result =
      method === 'tools/list'
        ? listJson
        : JSON.stringify(textResult(toolsByName.get(params.name).run(params.arguments)));
    return `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
  }
}

export const start = async (adapter: Adapter) =>
  listen(await createApp(adapter, { controllers: [FloorController] }));
