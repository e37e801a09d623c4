import type { NestModule } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import { EnhancerResolver } from '../execution/enhancers/enhancer.resolver.js';
import type { McpServer } from '../server/mcp.server.js';

/** Says which of the app's checks apply on stdio, and which do not. */
export async function startUpNotice({ catalog, moduleRef }: McpServer): Promise<string> {
  const guards = (await moduleRef.get(EnhancerResolver).serverGuards()).map(
    ({ sample }) => sample?.constructor.name ?? 'a request-scoped guard',
  );
  const withMiddleware = [...moduleRef.get(ModulesContainer, { strict: false }).values()]
    .filter(({ instance }) => typeof (instance as Partial<NestModule>).configure === 'function')
    .map(({ name }) => name);
  return [
    `Serving MCP on stdio: ${catalog.summary}`,
    `Guards on every request: ${guards.join(', ') || 'none'}. Those of classes and methods apply too.`,
    'main.ts does not run: add its global guards, pipes and interceptors with the "setup" option.',
    `Middleware does not run${withMiddleware.length > 0 ? `, including that of ${withMiddleware.join(', ')}` : ''}.`,
  ].join('\n');
}
