import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { cacheProblems } from '../config/option-problems.js';
import { BootReport } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import { defaultName } from '../discovery/default-name.js';
import type { Invocation } from '../execution/entry.interface.js';
import { HandlerFactory } from '../execution/handler.factory.js';
import { Section } from '../execution/section.js';
import { McpError } from '../protocol/mcp.error.js';
import { stringParam } from '../protocol/params.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { JsonSchema } from '../schema/schema.types.js';
import type { ResourceMark } from './resource.decorator.js';
import { ResourceEntry, resourceNotFound } from './resource.entry.js';
import { assertUri, UriTemplate } from './uri-template.js';

const MAX_URI_LENGTH = 8192;

const isList = ({ type, anyOf = [] }: JsonSchema): boolean =>
  [type].flat().includes('array') || (anyOf as JsonSchema[]).some(isList);

const listsOf = ({ properties = {} }: JsonSchema): string[] =>
  Object.entries(properties).flatMap(([name, schema]) => (isList(schema) ? name : []));

function* variableProblems(
  variables: readonly string[],
  { properties = {}, required = [] }: JsonSchema,
): Iterable<string> {
  for (const name of required) {
    if (!variables.includes(name))
      yield `"${name}" is not in the URI. Add {${name}} to it, or make the parameter optional.`;
  }
  for (const name of variables) {
    if (!(name in properties))
      yield `no parameter takes {${name}}. Add @Arg('${name}') or a DTO with that field.`;
  }
}

@Injectable()
export class ResourcesFeature {
  readonly fixed = new Section<ResourceEntry>('resources');
  readonly templates = new Section<ResourceEntry>('resourceTemplates');

  constructor(
    private readonly handlers: HandlerFactory,
    private readonly config: McpConfig,
    private readonly report: BootReport,
  ) {}

  async add(declaration: Declaration<ResourceMark>): Promise<ResourceEntry> {
    const { label, options } = declaration;
    assertUri(options.uri);
    const handler = await this.handlers.create(declaration, { input: options.input, textual: true });
    const { jsonSchema } = handler.binder.input;
    const template = options.uri.includes('{')
      ? new UriTemplate(options.uri, listsOf(jsonSchema))
      : undefined;
    for (const problem of [
      ...variableProblems(template?.variables ?? [], jsonSchema),
      ...cacheProblems(options.cache),
    ]) {
      this.report.add(label, problem);
    }
    // A module's public scope covers its lists; what a method returns is shared only if its own author says so.
    const { ttlMs = this.config.cache.ttlMs, cacheScope = 'private' } = options.cache ?? {};
    const named = { ...options, name: options.name ?? defaultName(declaration) };
    return (template ? this.templates : this.fixed).add(
      new ResourceEntry(named, handler, { ttlMs, cacheScope }, template),
    );
  }

  locate(params: JsonObject): Invocation {
    const uri = stringParam(params, 'uri');
    if (uri.length > MAX_URI_LENGTH)
      throw McpError.invalidParams(`"uri" is longer than ${MAX_URI_LENGTH} characters.`);
    const entry = this.fixed.get(uri);
    if (entry) return { entry, args: {} };

    let best: Invocation | undefined;
    let specificity = -1;
    for (const candidate of this.templates.sorted) {
      const template = candidate.template as UriTemplate;
      const args = template.specificity > specificity ? template.match(uri) : undefined;
      if (!args) continue;
      best = { entry: candidate, args };
      specificity = template.specificity;
    }
    if (!best) throw resourceNotFound(uri);
    return best;
  }
}
