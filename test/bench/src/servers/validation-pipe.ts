import { Body, Controller, createParamDecorator, HttpCode, Post, ValidationPipe } from '@nestjs/common';
import { createDto } from '../catalogue/dtos.js';
import { type BenchTool, textResult, tools } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from './nest.js';

const Arguments = createParamDecorator(
  (_, context) => context.switchToHttp().getRequest().body.params.arguments,
);

function controllerOf({ name, input, run }: BenchTool) {
  const pipe = new ValidationPipe({
    expectedType: createDto[input](),
    transform: true,
    whitelist: true,
    forbidNonWhitelisted: true,
    validateCustomDecorators: true,
  });

  @Controller(name)
  class ToolController {
    @Post()
    @HttpCode(200)
    call(@Body('id') id: number, @Arguments(pipe) dto: object) {
      return { jsonrpc: '2.0', id, result: textResult(run(dto)) };
    }
  }
  return ToolController;
}

export async function start(adapter: Adapter) {
  // A route for each tool, reached by the same bytes that the other servers get.
  const rewriteUrl = (request) => `/${request.headers['mcp-name']}`;
  return listen(await createApp(adapter, { controllers: tools.map(controllerOf) }, { rewriteUrl }));
}
