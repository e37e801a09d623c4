import { type DynamicModule, Inject, Module, type OnModuleInit, type Type } from '@nestjs/common';
import { ApplicationConfig, ModuleRef, ModulesContainer } from '@nestjs/core';
import type { StdioOptions } from './stdio.options.js';

const OPTIONS = Symbol('StdioOptions');

/** The root around the app. An application context initialises as it is created, so `setup` has to run from a hook. */
@Module({})
export class StdioModule implements OnModuleInit {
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
    for (const module of modules.values()) if (module.metatype === StdioModule) module.distance = Infinity;
  }

  async onModuleInit(): Promise<void> {
    await this.options.setup?.({
      get: (token) => this.moduleRef.get(token, { strict: false }),
      useGlobalGuards: (...guards) => this.config.useGlobalGuards(...guards),
      useGlobalInterceptors: (...interceptors) => this.config.useGlobalInterceptors(...interceptors),
      useGlobalPipes: (...pipes) => this.config.useGlobalPipes(...pipes),
    });
  }
}
