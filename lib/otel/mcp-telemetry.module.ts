import { type DynamicModule, Global, Module, type Provider } from '@nestjs/common';
import { assertValidOptions, importPeer, McpServers, unknownOptions } from '../extension/index.js';
import { TelemetryExtension } from './telemetry.extension.js';
import { ConfigurableModuleClass, type McpTelemetryOptions, TELEMETRY_OPTIONS } from './telemetry.options.js';

const extension: Provider = {
  provide: TelemetryExtension,
  inject: [McpServers, TELEMETRY_OPTIONS],
  useFactory: async (servers: McpServers, options: McpTelemetryOptions) => {
    assertValidOptions('McpTelemetryModule', unknownOptions(options, { capture: true }));
    const api = await importPeer(
      '@opentelemetry/api',
      'McpTelemetryModule',
      () => import('@opentelemetry/api'),
    );
    return new TelemetryExtension(api, servers, options.capture ?? {});
  },
};

/** Reports the requests of every server to the app's OpenTelemetry SDK. */
@Global()
@Module({ providers: [extension] })
export class McpTelemetryModule extends ConfigurableModuleClass {
  static override forRoot(options: McpTelemetryOptions = {}): DynamicModule {
    return super.forRoot(options);
  }
}
