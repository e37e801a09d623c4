export { type McpAuditEvent, McpAuditor } from './audit/mcp.auditor.js';
export { Complete, type CompleteOptions } from './completions/complete.decorator.js';
export type { McpLimits } from './config/limits.js';
export type { HostRequest, McpModuleOptions } from './config/mcp-options.interface.js';
export { Arg } from './discovery/arg.decorator.js';
export { ElicitContext } from './elicitation/elicit.context.js';
export type { ElicitAnswer } from './elicitation/elicit.types.js';
export { isInterrupt } from './elicitation/interrupt.js';
export { MemoryRequestStateStore } from './elicitation/store/memory-request-state.store.js';
export {
  type Claim,
  type ClaimRequest,
  RequestStateStore,
  type WriteRequest,
} from './elicitation/store/request-state.store.js';
export { McpContext } from './execution/call/mcp.context.js';
export { McpModule } from './mcp.module.js';
export { Prompt, type PromptOptions } from './prompts/prompt.decorator.js';
export type { ContentBlock, PromptMessage } from './protocol/content.types.js';
export { McpError } from './protocol/mcp.error.js';
export { Resource, type ResourceOptions } from './resources/resource.decorator.js';
export { Field } from './schema/field.decorator.js';
export type { ArgOptions, FieldOptions, JsonSchema } from './schema/schema.types.js';
export { McpExtension, type McpExtensionHooks, McpMethod } from './server/extensions/extension.decorator.js';
export { McpNotifier } from './server/mcp.notifier.js';
export { McpRegistry } from './server/mcp.registry.js';
export { McpEventBus } from './subscriptions/mcp.event-bus.js';
export { ToolResult } from './tools/tool-result.js';
export { Tool, type ToolOptions } from './tools/tool.decorator.js';
export { ToolError } from './tools/tool.error.js';
