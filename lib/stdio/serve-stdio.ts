import { setImmediate, setTimeout } from 'node:timers/promises';
import type { DynamicModule, INestApplicationContext, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { BootReport } from '../discovery/boot-report.js';
import { EraRouter } from '../legacy/era.router.js';
import { McpServers } from '../server/mcp-servers.js';
import type { McpServer } from '../server/mcp.server.js';
import { ToolsFeature } from '../tools/tools.feature.js';
import { startUpNotice } from './start-up-notice.js';
import { StdioConnection } from './stdio.connection.js';
import { StdioModule } from './stdio.module.js';
import type { StdioOptions } from './stdio.options.js';
import { StdioOutput } from './stdio.output.js';

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

function fail(error: unknown): void {
  console.error(error);
  process.exitCode = 1;
}

function assertNoRoutes({ moduleRef }: McpServer): void {
  const report = moduleRef.get(BootReport);
  for (const { entrance, handler } of moduleRef.get(ToolsFeature).section.sorted) {
    if (entrance)
      report.add(
        handler.label,
        'is a route, whose middleware cannot run on stdio. Leave its module out with "include".',
      );
  }
  report.assertNoProblems('serveStdio cannot start');
}

/** Nest's own shutdown hooks would kill the process with answers still unwritten. */
async function serveUntilExit(
  app: INestApplicationContext,
  connection: StdioConnection,
  shutdownMs: number,
): Promise<never> {
  const { output } = connection;
  const signalled = new Promise<string>((resolve) => {
    for (const signal of SIGNALS) process.once(signal, () => resolve(signal));
  });
  const signal = await Promise.race([connection.serve(process.stdin).catch(fail), output.closed, signalled]);
  // Nest passes the signal on to the hooks, though its interface leaves the parameter out.
  await (app as { close(signal: unknown): Promise<void> }).close(signal).catch(fail);
  await setImmediate();
  connection.abandon();
  // Only a signal cuts a slow reader short.
  await Promise.race([output.flush(), signalled.then(() => setTimeout(shutdownMs))]);
  process.exit();
}

/**
 * Serves an app's MCP server on stdin and stdout, with no HTTP adapter. Resolves once it is serving.
 * When stdin ends, running calls finish, the app closes and the process exits.
 * Pass the module as a promise, from `import()`, if it prints while it is being imported.
 */
export async function serveStdio(
  module: Type | DynamicModule | Promise<Type | DynamicModule>,
  options: StdioOptions = {},
): Promise<INestApplicationContext> {
  const output = new StdioOutput();
  // Nest's own abort says nothing when the logger is off.
  const app = await NestFactory.createApplicationContext(StdioModule.around(await module, options), {
    logger: options.logger,
    abortOnError: false,
  });
  try {
    const server = app.get(McpServers).get(options.server);
    assertNoRoutes(server);
    const { limits } = server.config;
    // Not through the logger, which stdio servers often turn off.
    console.error(await startUpNotice(server));
    const connection = new StdioConnection(server.moduleRef.get(EraRouter), limits, output, options);
    void serveUntilExit(app, connection, limits.shutdownMs);
    return app;
  } catch (error) {
    await app.close();
    throw error;
  }
}
