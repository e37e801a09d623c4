import { type DynamicModule, Global, Module } from '@nestjs/common';
import { AppsExtension } from './apps.extension.js';
import { ConfigurableModuleClass, type McpAppsOptions } from './apps.options.js';

/** Serves `@AppResource` views and the `@AppTool` tools that go with them. */
@Global()
@Module({ providers: [AppsExtension] })
export class McpAppsModule extends ConfigurableModuleClass {
  static override forRoot(options: McpAppsOptions = {}): DynamicModule {
    return super.forRoot(options);
  }
}
