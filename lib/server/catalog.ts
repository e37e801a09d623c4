import { Injectable } from '@nestjs/common';
import { CompletionsFeature } from '../completions/completions.feature.js';
import { BootReport } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import { PromptsFeature } from '../prompts/prompts.feature.js';
import { ResourcesFeature } from '../resources/resources.feature.js';
import { ToolsFeature } from '../tools/tools.feature.js';

interface Feature {
  add(declaration: Declaration): Promise<void>;
}

/** Everything that one server offers. */
@Injectable()
export class Catalog {
  constructor(
    readonly tools: ToolsFeature,
    readonly resources: ResourcesFeature,
    readonly prompts: PromptsFeature,
    readonly completions: CompletionsFeature,
    private readonly report: BootReport,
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

  async add(declarations: readonly Declaration[]): Promise<void> {
    // Completions come last, since they refer to the others.
    const features: Record<string, Feature> = {
      Tool: this.tools,
      Resource: this.resources,
      Prompt: this.prompts,
      Complete: this.completions,
    };
    for (const [kind, feature] of Object.entries(features)) {
      for (const declaration of declarations) {
        if (declaration.kind === kind)
          await this.report.attempt(declaration.label, () => feature.add(declaration));
      }
    }
  }
}
