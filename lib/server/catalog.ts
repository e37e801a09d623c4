import { Injectable } from '@nestjs/common';
import { CompletionsFeature } from '../completions/completions.feature.js';
import { McpConfig } from '../config/mcp.config.js';
import { BootReport } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import { checkForeignDecorators } from '../discovery/foreign-decorators.js';
import type { Entry } from '../execution/entry.interface.js';
import type { Section } from '../execution/section.js';
import { PromptsFeature } from '../prompts/prompts.feature.js';
import { ResourcesFeature } from '../resources/resources.feature.js';
import type { ListName } from '../subscriptions/topics.js';
import { ToolsFeature } from '../tools/tools.feature.js';
import { ExtensionMethodsFeature } from './extensions/extension-methods.feature.js';
import { Extensions } from './extensions/extensions.js';
import { checkRequirements } from './extensions/requirements.js';

interface Feature {
  add(declaration: Declaration): Promise<Entry>;
}

/** Everything that one server offers. */
@Injectable()
export class Catalog {
  constructor(
    readonly tools: ToolsFeature,
    readonly resources: ResourcesFeature,
    readonly prompts: PromptsFeature,
    readonly completions: CompletionsFeature,
    private readonly methods: ExtensionMethodsFeature,
    private readonly extensions: Extensions,
    private readonly report: BootReport,
    private readonly config: McpConfig,
  ) {}

  get summary(): string {
    const { tools, resources, prompts } = this;
    const counts = {
      tool: tools.section.size,
      resource: resources.fixed.size + resources.templates.size,
      prompt: prompts.section.size,
    };
    return Object.entries(counts)
      .map(([noun, count]) => `${count} ${noun}${count === 1 ? '' : 's'}`)
      .join(', ');
  }

  private get sections(): Record<ListName, Section[]> {
    const { tools, resources, prompts } = this;
    return {
      tools: [tools.section],
      resources: [resources.fixed, resources.templates],
      prompts: [prompts.section],
    };
  }

  find(list: ListName, key: string): Entry | undefined {
    return this.sections[list].map((section) => section.get(key)).find(Boolean);
  }

  remove(entry: Entry | undefined): boolean {
    return Object.values(this.sections)
      .flat()
      .some((section) => entry && section.delete(entry));
  }

  /** Problems go to the report. */
  async add(declarations: readonly Declaration[]): Promise<Entry[]> {
    const { report, extensions } = this;
    const entries: Entry[] = [];
    checkRequirements(declarations, (id) => extensions.has(id), report);
    checkForeignDecorators(declarations, report);
    // Each kind may refer to those before it: a tool to its view, a completion to a prompt.
    const features: Record<string, Feature> = {
      Resource: this.resources,
      Tool: this.tools,
      Prompt: this.prompts,
      McpMethod: this.methods,
      Complete: this.completions,
    };
    for (const [kind, feature] of Object.entries(features)) {
      for (const declaration of declarations) {
        if (declaration.kind !== kind) continue;
        await report.attempt(declaration.label, async () => {
          const entry = await feature.add(declaration);
          entries.push(entry);
          for (const extension of extensions.all) extension.onEntry?.(entry, this.config);
        });
      }
    }
    return entries;
  }
}
