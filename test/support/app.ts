import { type INestApplication, type ModuleMetadata, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { McpModule, type McpModuleOptions } from 'nest-mcp-kit';
import { Wire } from './wire.js';

export const adapters = ['express', 'fastify'] as const;
export type Adapter = (typeof adapters)[number];

export interface AppSetup extends ModuleMetadata {
  adapter?: Adapter;
  /** Options for `McpModule.forRoot`, or false where `imports` brings the module. */
  mcp?: Partial<McpModuleOptions> | false;
  /** What a `main.ts` would do. */
  configure?(app: INestApplication): unknown;
  port?: number;
  forceCloseConnections?: boolean;
}

/** Starts an app on loopback. What it logs is kept in `logs`. */
export async function startApp({
  adapter = 'express',
  mcp = {},
  configure,
  port = 0,
  forceCloseConnections = true,
  ...metadata
}: AppSetup) {
  const server = mcp ? [McpModule.forRoot({ name: 'test', version: '1.0.0', ...mcp })] : [];

  @Module({ ...metadata, imports: [...server, ...(metadata.imports ?? [])] })
  class AppModule {}

  const logs: string[] = [];
  const keep = (...parts: unknown[]) => void logs.push(parts.join(' '));
  // Nest 11 does not pass its own option on to Fastify.
  const fastifyOptions = forceCloseConnections ? { forceCloseConnections } : undefined;
  const http = adapter === 'express' ? new ExpressAdapter() : new FastifyAdapter(fastifyOptions);
  const app = await NestFactory.create(AppModule, http, {
    abortOnError: false,
    forceCloseConnections,
    logger: { log: keep, warn: keep, error: keep },
  });
  try {
    await configure?.(app);
    await app.listen(port, '127.0.0.1');
  } catch (error) {
    await app.close();
    throw error;
  }
  const origin = await app.getUrl();
  const url = `${origin}/mcp`;
  return { app, origin, url, logs, wire: new Wire(url), close: () => app.close() };
}

export type TestApp = Awaited<ReturnType<typeof startApp>>;

/** The message with which the boot fails. */
export async function bootError(setup: AppSetup): Promise<string> {
  const outcome = await startApp(setup).catch((error: Error) => error.message);
  if (typeof outcome === 'string') return outcome;
  await outcome.close();
  throw new Error('The app started.');
}
