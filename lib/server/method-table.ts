import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import type { Call } from '../execution/call.js';
import type { Invocation } from '../execution/entry.interface.js';
import type { Section } from '../execution/section.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import { Catalog } from './catalog.js';
import { Lister } from './lister.js';

/** A method either leads to a handler, at which the enhancers are aimed, or is served by the endpoint itself. */
export type Route =
  | { locate(params: JsonObject): Invocation; nameParam?: string }
  | { serve(call: Call): Result | Promise<Result>; nameParam?: undefined };

@Injectable()
export class MethodTable {
  readonly capabilities: JsonObject = { tools: {}, resources: {}, prompts: {}, completions: {}, logging: {} };
  private readonly routes: Map<string, Route>;

  constructor(
    { tools, resources, prompts, completions }: Catalog,
    lister: Lister,
    private readonly config: McpConfig,
  ) {
    const list = (section: Section): Route => ({ serve: (call) => lister.list(section, call) });
    this.routes = new Map<string, Route>([
      ['server/discover', { serve: () => this.discover() }],
      ['tools/list', list(tools.section)],
      ['tools/call', { nameParam: 'name', locate: (params) => tools.locate(params) }],
      ['resources/list', list(resources.fixed)],
      ['resources/templates/list', list(resources.templates)],
      ['resources/read', { nameParam: 'uri', locate: (params) => resources.locate(params) }],
      ['prompts/list', list(prompts.section)],
      ['prompts/get', { nameParam: 'name', locate: (params) => prompts.locate(params) }],
      ['completion/complete', { locate: (params) => completions.locate(params) }],
    ]);
  }

  get(method: string): Route | undefined {
    return this.routes.get(method);
  }

  private discover(): Result {
    const { supportedVersions, options, cache } = this.config;
    return {
      supportedVersions,
      capabilities: this.capabilities,
      instructions: options.instructions,
      ...cache,
    };
  }
}
