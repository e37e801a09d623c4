import { Global, Module } from '@nestjs/common';
import { CallScope } from './execution/call-scope.js';
import { McpContext } from './execution/mcp.context.js';

const providers = [CallScope, McpContext];

/** What the servers of one app share, and what any provider may inject. */
@Global()
@Module({ providers, exports: providers })
export class McpCoreModule {}
