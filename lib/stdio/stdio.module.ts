import {
  type DynamicModule,
  Inject,
  Module,
  type OnApplicationBootstrap,
  type OnModuleInit,
  type Type,
} from '@nestjs/common';
import { ApplicationConfig, ModuleRef, ModulesContainer } from '@nestjs/core';
import { EnhancerResolver } from '../execution/enhancers/enhancer.resolver.js';
import { startFirst } from '../execution/nest/nest-container.js';
import { McpServers } from '../server/mcp-servers.js';
import type { StdioOptions } from './stdio.options.js';

const OPTIONS = Symbol('StdioOptions');

/** The root around the app. An application context initialises as it is created, so `setup` has to run from a hook. */
@Module({})
export class StdioModule implements OnModuleInit, OnApplicationBootstrap {
  static around(app: Type | DynamicModule, options: StdioOptions): DynamicModule {
    return { module: StdioModule, imports: [app], providers: [{ provide: OPTIONS, useValue: options }] };
  }

  constructor(
    @Inject(OPTIONS) private readonly options: StdioOptions,
    private readonly config: ApplicationConfig,
    private readonly moduleRef: ModuleRef,
    modules: ModulesContainer,
  ) {
    // Ahead of every other hook: one that uses `McpRegistry` boots the server, which fixes its guards.
    startFirst(modules, StdioModule);
  }

  async onModuleInit(): Promise<void> {
    await this.options.setup?.({
      get: (token) => this.moduleRef.get(token, { strict: false }),
      useGlobalGuards: (...guards) => this.config.useGlobalGuards(...guards),
      useGlobalInterceptors: (...interceptors) => this.config.useGlobalInterceptors(...interceptors),
      useGlobalPipes: (...pipes) => this.config.useGlobalPipes(...pipes),
    });
  }

  /** A guard that came after a server's boot would be skipped, so the app does not start. */
  async onApplicationBootstrap(): Promise<void> {
    for (const { moduleRef } of this.moduleRef.get(McpServers, { strict: false }).all) {
      const applied = (await moduleRef.get(EnhancerResolver).serverGuards()).map(({ sample }) => sample);
      const late = this.config.getGlobalGuards().find((guard) => !applied.includes(guard));
      if (late) {
        throw new Error(
          `serveStdio: ${late.constructor.name} was added after the server had booted. Add it before "setup" returns, or provide it as APP_GUARD.`,
        );
      }
    }
  }
}
