export {
  type AuditOrigin,
  type McpAuditAnswer,
  type McpAuditEvent,
  McpAuditor,
  type McpAuditOutcome,
  type McpCapture,
} from './audit/mcp.auditor.js';
export { Complete, type CompleteOptions } from './completions/complete.decorator.js';
export type { McpLimits } from './config/limits.js';
export type { HostRequest, McpModuleOptions } from './config/mcp-options.interface.js';
export { Arg } from './discovery/arg.decorator.js';
export { ElicitContext } from './elicitation/elicit.context.js';
export type {
  Effect,
  ElicitAnswer,
  FormQuestion,
  OnceOptions,
  Root,
  SamplingRequest,
  SamplingResult,
  UrlQuestion,
} from './elicitation/elicit.types.js';
export { isInterrupt } from './elicitation/interrupt.js';
export { MemoryRequestStateStore } from './elicitation/store/memory-request-state.store.js';
export {
  type Claim,
  type ClaimRequest,
  type RecordFields,
  RequestStateStore,
  type WriteRequest,
} from './elicitation/store/request-state.store.js';
export { McpContext } from './execution/call/mcp.context.js';
export { McpModule } from './mcp.module.js';
export { Prompt, type PromptOptions } from './prompts/prompt.decorator.js';
export type {
  Annotations,
  ContentBlock,
  ContentExtras,
  PromptMessage,
  ResourceContents,
  ResourceLink,
  Role,
  ToolAnnotations,
} from './protocol/content.types.js';
export { McpError } from './protocol/mcp.error.js';
export type {
  CacheHints,
  ClientCapabilities,
  Icon,
  Implementation,
  JsonObject,
  LogLevel,
} from './protocol/protocol.types.js';
export { Resource, type ResourceOptions } from './resources/resource.decorator.js';
export { Field } from './schema/field.decorator.js';
export type {
  ArgOptions,
  FieldOptions,
  JsonSchema,
  OutputSource,
  SchemaSource,
} from './schema/schema.types.js';
export {
  McpExtension,
  type McpExtensionHooks,
  type McpExtensionOptions,
  McpMethod,
  type McpMethodOptions,
} from './server/extensions/extension.decorator.js';
export { McpNotifier, type NotifyOptions } from './server/mcp.notifier.js';
export { McpRegistry, type RuntimeHandler, type RuntimeOptions } from './server/mcp.registry.js';
export { type EventListener, McpEventBus } from './subscriptions/mcp.event-bus.js';
export { ToolResult, type ToolResultFields } from './tools/tool-result.js';
export { Tool, type ToolOptions } from './tools/tool.decorator.js';
export { ToolError } from './tools/tool.error.js';
