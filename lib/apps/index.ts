export { AppResource, type AppResourceOptions } from './app-resource.decorator.js';
export { AppTool, type AppToolOptions } from './app-tool.decorator.js';
export type { McpAppsOptions } from './apps.options.js';
export { APP_MIME_TYPE, supportsApps, type ToolMeta, type ViewCsp, type ViewMeta } from './apps.protocol.js';
export { McpAppsModule } from './mcp-apps.module.js';
