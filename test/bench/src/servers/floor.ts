import { applyDecorators, Body, Controller, Header, HttpCode, Post } from '@nestjs/common';
import type { Gate } from '../catalogue/confirmation.js';
import { listing } from '../catalogue/listing.js';
import { textResult, tools } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from './nest.js';

const toolsByName = new Map(tools.map((tool) => [tool.name, tool]));
const listJson = JSON.stringify({ tools: listing });

export const JsonPost = () =>
  applyDecorators(Post(), HttpCode(200), Header('content-type', 'application/json'));

/** The answer to a request, from its result or the JSON of it. */
export const answer = (id: number, result: object | string) =>
  `{"jsonrpc":"2.0","id":${id},"result":${typeof result === 'string' ? result : JSON.stringify(result)}}`;

export const callTool = ({ name, arguments: input }) => textResult(toolsByName.get(name).run(input));

export function floorOf(resultOf: (params: any, method: string) => object | string) {
  @Controller('mcp')
  class FloorController {
    @JsonPost()
    handle(@Body() { id, method, params }: any) {
      return answer(id, resultOf(params, method));
    }
  }
  return { controllers: [FloorController] };
}

export async function start(adapter: Adapter, gate?: Gate) {
  const floor = floorOf((params, method) =>
    method === 'tools/list'
      ? listJson
      : (gate?.(params.arguments, params.inputResponses) ?? callTool(params)),
  );
  return listen(await createApp(adapter, floor));
}
