import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import type { AppSetup } from '../support/app.js';
import { Batches, SignIn } from './bank.js';

/** One of several instances that share tasks. */
export const instance = (url: string, worker: boolean, { imports = [], providers = [] }: AppSetup = {}) => ({
  mcp: { secret: 's'.repeat(32), guards: [SignIn], limits: { shutdownMs: 100 } },
  imports: [McpRedisModule.forRoot({ url }), McpTasksModule.forRoot({ worker }), ...imports],
  providers: [Batches, ...providers],
});
