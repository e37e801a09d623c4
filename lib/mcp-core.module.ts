import { Global, Module } from '@nestjs/common';
import { ElicitContext } from './elicitation/elicit.context.js';
import { MemoryRequestStateStore } from './elicitation/memory-request-state.store.js';
import { RequestStateStore } from './elicitation/request-state.store.js';
import { StepScope } from './elicitation/step-scope.js';
import { CallScope } from './execution/call-scope.js';
import { McpContext } from './execution/mcp.context.js';
import { replaceable } from './execution/replaceable.provider.js';

const providers = [
  CallScope,
  StepScope,
  McpContext,
  ElicitContext,
  replaceable(RequestStateStore, () => new MemoryRequestStateStore()),
];

/** What the servers of one app share, and what any provider may inject. */
@Global()
@Module({ providers, exports: providers })
export class McpCoreModule {}
