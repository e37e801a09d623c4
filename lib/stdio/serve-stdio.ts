import { setImmediate } from 'node:timers/promises';
import { type DynamicModule, type INestApplicationContext, Logger, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EraRouter } from '../legacy/era.router.js';
import { McpServers } from '../server/mcp-servers.js';
import { StdioConnection } from './stdio.connection.js';
import type { StdioOptions } from './stdio.options.js';

/** Keeps the real stdout for the protocol, and sends what anything else writes there to stderr. */
function claimStdout(): Pick<typeof process.stdout, 'write' | 'writableLength'> {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  // The client has gone; the end of stdin follows.
  stdout.on('error', () => {});
  return {
    write,
    get writableLength() {
      return stdout.writableLength;
    },
  };
}

/**
 * Serves an app's MCP server on stdin and stdout, with no HTTP adapter. Resolves once it is serving.
 * When stdin ends, running calls finish, the app closes and the process exits.
 */
export async function serveStdio(
  module: Type | DynamicModule,
  options: StdioOptions = {},
): Promise<INestApplicationContext> {
  const output = claimStdout();
  const app = await NestFactory.createApplicationContext(module, { logger: options.logger });
  const server = app.enableShutdownHooks().get(McpServers).get(options.server);
  const connection = new StdioConnection(
    server.moduleRef.get(EraRouter),
    server.config.limits,
    output,
    options,
  );
  new Logger('McpModule').log(
    `Serving MCP on stdio: ${server.catalog.summary}. Guards of modules and methods apply; middleware and what main.ts adds do not.`,
  );

  const exit = async (): Promise<void> => {
    await app.close();
    await setImmediate();
    output.write('', () => process.exit());
  };
  void connection.serve(process.stdin).finally(exit);
  return app;
}
