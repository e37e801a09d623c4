export { McpTelemetryModule } from './mcp-telemetry.module.js';
export type { McpTelemetryOptions } from './telemetry.options.js';
