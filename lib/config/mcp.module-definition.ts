import { ConfigurableModuleBuilder } from '@nestjs/common';
import type { McpModuleOptions } from './mcp-options.interface.js';

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: MCP_OPTIONS } =
  new ConfigurableModuleBuilder<McpModuleOptions>({ moduleName: 'Mcp' })
    .setClassMethodName('forRoot')
    .build();
