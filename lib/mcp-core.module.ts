import { Global, Module } from '@nestjs/common';
import { auditTrail } from './audit/audit.trail.js';
import { ElicitContext } from './elicitation/elicit.context.js';
import { MemoryRequestStateStore } from './elicitation/store/memory-request-state.store.js';
import { RequestStateStore } from './elicitation/store/request-state.store.js';
import { StepScope } from './elicitation/steps/step-scope.js';
import { CallScope } from './execution/call/call-scope.js';
import { McpContext } from './execution/call/mcp.context.js';
import { replaceable } from './execution/nest/replaceable.provider.js';
import { RouteGate } from './routes/probe/route.gate.js';
import { McpServers } from './server/mcp-servers.js';
import { McpNotifier } from './server/mcp.notifier.js';
import { McpRegistry } from './server/mcp.registry.js';
import { McpEventBus, MemoryEventBus } from './subscriptions/mcp.event-bus.js';
import { Topics } from './subscriptions/topics.js';

const providers = [
  CallScope,
  StepScope,
  McpContext,
  ElicitContext,
  replaceable(RequestStateStore, () => new MemoryRequestStateStore()),
  replaceable(McpEventBus, () => new MemoryEventBus()),
  Topics,
  McpNotifier,
  RouteGate,
  McpServers,
  McpRegistry,
  auditTrail,
];

/** What the servers of one app share, and what any provider may inject. */
@Global()
@Module({ providers, exports: providers })
export class McpCoreModule {}
