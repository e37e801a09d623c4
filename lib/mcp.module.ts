import { Module, type Provider } from '@nestjs/common';
import { CompletionsFeature } from './completions/completions.feature.js';
import { McpConfig } from './config/mcp.config.js';
import { ConfigurableModuleClass } from './config/mcp.module-definition.js';
import { BootReport } from './discovery/boot-report.js';
import { McpExplorer } from './discovery/mcp.explorer.js';
import { ChainStates } from './elicitation/rounds/chain-state.js';
import { Rounds } from './elicitation/rounds/rounds.js';
import { BinderFactory } from './execution/binding/binder.factory.js';
import { EnhancerResolver } from './execution/enhancers/enhancer.resolver.js';
import { HandlerFactory } from './execution/handler.factory.js';
import { NestContainer } from './execution/nest/nest-container.js';
import { HttpTransport } from './http/http.transport.js';
import { McpController } from './http/mcp.controller.js';
import { RefusalReporter } from './http/refusal.reporter.js';
import { OriginGuard } from './http/origin.guard.js';
import { ParamHeadersGuard } from './http/param-headers.guard.js';
import { RoutingHeadersGuard } from './http/routing-headers.guard.js';
import { EraRouter } from './legacy/era.router.js';
import { LegacyResponder } from './legacy/legacy.responder.js';
import { Mailboxes } from './legacy/mailboxes.js';
import { Preferences } from './legacy/preferences.js';
import { Relay } from './legacy/relay.js';
import { RoundDriver } from './legacy/round.driver.js';
import { Sessions } from './legacy/session.js';
import { SessionMethods } from './legacy/session.methods.js';
import { McpCoreModule } from './mcp-core.module.js';
import { PromptsFeature } from './prompts/prompts.feature.js';
import { ResourcesFeature } from './resources/resources.feature.js';
import { RouteTools } from './routes/route-tools.js';
import { SchemaCompiler } from './schema/schema-compiler.js';
import { Sealer } from './sealing/sealer.js';
import { BackgroundRunner } from './server/dispatch/background.runner.js';
import { Catalog } from './server/catalog.js';
import { Dispatcher } from './server/dispatch/dispatcher.js';
import { ExtensionMethodsFeature } from './server/extensions/extension-methods.feature.js';
import { Extensions } from './server/extensions/extensions.js';
import { Invoker } from './server/dispatch/invoker.js';
import { ListGuards } from './server/lists/list-guards.js';
import { Listener } from './server/dispatch/listener.js';
import { Lister } from './server/lists/lister.js';
import { McpServer } from './server/mcp.server.js';
import { MethodTable } from './server/dispatch/method-table.js';
import { Responder } from './server/dispatch/responder.js';
import { ServerScope } from './server/server-scope.js';
import { Streams } from './subscriptions/streams.js';
import { ToolsFeature } from './tools/tools.feature.js';

const schemaCompiler: Provider = {
  provide: SchemaCompiler,
  inject: [McpConfig],
  useFactory: ({ options, limits }: McpConfig) =>
    new SchemaCompiler({ repair: options.validation?.repair ?? true, maxIssues: limits.errors, limits }),
};

const execution = [BootReport, McpExplorer, NestContainer, EnhancerResolver, BinderFactory, HandlerFactory];
const features = [
  ToolsFeature,
  RouteTools,
  ResourcesFeature,
  PromptsFeature,
  CompletionsFeature,
  Sealer,
  ChainStates,
  Rounds,
  Streams,
];
const server = [
  Extensions,
  ExtensionMethodsFeature,
  BackgroundRunner,
  Catalog,
  ListGuards,
  Lister,
  Listener,
  MethodTable,
  Invoker,
  Dispatcher,
  Responder,
  ServerScope,
  McpServer,
];
const legacy = [
  Sessions,
  Mailboxes,
  Preferences,
  Relay,
  RoundDriver,
  SessionMethods,
  LegacyResponder,
  EraRouter,
];
const http = [
  OriginGuard,
  RoutingHeadersGuard,
  ParamHeadersGuard,
  RefusalReporter,
  McpController,
  HttpTransport,
];

/** One MCP server. Import it with `forRoot` or `forRootAsync`. */
@Module({
  imports: [McpCoreModule],
  providers: [McpConfig, schemaCompiler, ...execution, ...features, ...server, ...legacy, ...http],
})
export class McpModule extends ConfigurableModuleClass {}
