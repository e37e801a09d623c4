import { Injectable } from '@nestjs/common';
import { McpConfig } from '../../config/mcp.config.js';
import type { Call } from '../../execution/call/call.js';
import type { Invocation } from '../../execution/entry.interface.js';
import type { Section } from '../../execution/section.js';
import { quote } from '../../protocol/json.js';
import { McpError } from '../../protocol/mcp.error.js';
import { ErrorCode } from '../../protocol/protocol.constants.js';
import type { JsonObject, Result } from '../../protocol/protocol.types.js';
import { Catalog } from '../catalog.js';
import { ExtensionMethodsFeature } from '../extensions/extension-methods.feature.js';
import { Extensions } from '../extensions/extensions.js';
import { Listener } from './listener.js';
import { Lister } from '../lists/lister.js';

/** A method either leads to a handler, at which the enhancers are aimed, or is served by the endpoint itself. */
export type MethodRoute =
  | { locate(params: JsonObject): Invocation; nameParam?: string }
  | { serve(call: Call): Result | Promise<Result>; nameParam?: undefined };

export const unknownMethod = (method: string): McpError =>
  new McpError(ErrorCode.methodNotFound, `Unknown method: ${quote(method)}`);

// All are advertised even where the app has none yet, since the registry can add them later.
export const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
};

@Injectable()
export class MethodTable {
  private readonly routes: Map<string, MethodRoute>;

  constructor(
    { tools, resources, prompts, completions }: Catalog,
    lister: Lister,
    listener: Listener,
    private readonly extensions: Extensions,
    private readonly extensionMethods: ExtensionMethodsFeature,
    private readonly config: McpConfig,
  ) {
    const list = (section: Section): MethodRoute => ({ serve: (call) => lister.list(section, call) });
    this.routes = new Map<string, MethodRoute>([
      ['server/discover', { serve: () => this.discover() }],
      ['tools/list', list(tools.section)],
      ['tools/call', { nameParam: 'name', locate: (params) => tools.locate(params) }],
      ['resources/list', list(resources.fixed)],
      ['resources/templates/list', list(resources.templates)],
      ['resources/read', { nameParam: 'uri', locate: (params) => resources.locate(params) }],
      ['prompts/list', list(prompts.section)],
      ['prompts/get', { nameParam: 'name', locate: (params) => prompts.locate(params) }],
      ['completion/complete', { locate: (params) => completions.locate(params) }],
      ['subscriptions/listen', { serve: (call) => listener.listen(call) }],
    ]);
  }

  get(method: string): MethodRoute | undefined {
    return this.routes.get(method) ?? this.extensionMethods.route(method);
  }

  private discover(): Result {
    const { supportedVersions, options, cache } = this.config;
    const { advertised } = this.extensions;
    const extensions = Object.keys(advertised).length > 0 ? advertised : undefined;
    return {
      supportedVersions,
      capabilities: { ...CAPABILITIES, extensions },
      instructions: options.instructions,
      ...cache,
    };
  }
}
