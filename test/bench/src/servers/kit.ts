import { Injectable, type ModuleMetadata } from '@nestjs/common';
import { McpModule, Tool } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { type BenchTool, serverInfo, tools } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from './nest.js';

function serviceOf({ name, description, input, run }: BenchTool) {
  class InputDto extends createDto[input]() {}

  @Injectable()
  class ToolService {
    @Tool({ name, description })
    call(dto: InputDto) {
      return run(dto);
    }
  }
  return ToolService;
}

/** A workload with a server of its own passes the modules, providers and `forRoot` options that it adds. */
export async function start(
  adapter: Adapter,
  { imports = [], providers = [] }: ModuleMetadata = {},
  options = {},
) {
  const app = await createApp(adapter, {
    imports: [McpModule.forRoot({ ...serverInfo, ...options }), ...imports],
    providers: [...tools.map(serviceOf), ...providers],
  });
  return listen(app);
}
