import { Injectable, type ModuleMetadata } from '@nestjs/common';
import { McpModule, Tool, type ToolOptions } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { type BenchTool, serverInfo, tools } from '../catalogue/tools.js';
import { type Adapter, createApp, listen } from './nest.js';

function serviceOf({ name, description, input, run }: BenchTool, options: ToolOptions) {
  class InputDto extends createDto[input]() {}

  @Injectable()
  class ToolService {
    @Tool({ name, description, ...options })
    call(dto: InputDto) {
      return run(dto);
    }
  }
  return ToolService;
}

/** A workload with a server of its own passes what it adds to the app, to `forRoot` and to each `@Tool`. */
export function appOf(
  { imports = [], providers = [], controllers }: ModuleMetadata = {},
  options = {},
  toolOptions: ToolOptions = {},
): ModuleMetadata {
  return {
    controllers,
    imports: [McpModule.forRoot({ ...serverInfo, ...options }), ...imports],
    providers: [...tools.map((tool) => serviceOf(tool, toolOptions)), ...providers],
  };
}

export const start = async (adapter: Adapter, ...additions: Parameters<typeof appOf>) =>
  listen(await createApp(adapter, appOf(...additions)));
