import { ConfigurableModuleBuilder } from '@nestjs/common';
import type { McpCapture } from '../index.js';

export interface McpTelemetryOptions {
  /** Puts a tool call's arguments or result on its span. Default: neither. */
  capture?: McpCapture;
}

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: TELEMETRY_OPTIONS } =
  new ConfigurableModuleBuilder<McpTelemetryOptions>({ moduleName: 'McpTelemetry' })
    .setClassMethodName('forRoot')
    .build();
