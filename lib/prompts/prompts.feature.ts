import { Injectable } from '@nestjs/common';
import { DeclarationError } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import { defaultName } from '../discovery/default-name.js';
import type { Invocation } from '../execution/entry.interface.js';
import { HandlerFactory } from '../execution/handler.factory.js';
import { Section } from '../execution/section.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { objectParam, stringParam } from '../protocol/params.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { PromptOptions } from './prompt.decorator.js';
import { PromptEntry } from './prompt.entry.js';

@Injectable()
export class PromptsFeature {
  readonly section = new Section<PromptEntry>('prompts');

  constructor(private readonly handlers: HandlerFactory) {}

  async add(declaration: Declaration<PromptOptions>): Promise<PromptEntry> {
    const { options } = declaration;
    const name = options.name ?? defaultName(declaration);
    if (!/^\S+$/.test(name))
      throw new DeclarationError(`"${name}" is not a valid prompt name. Use one word, such as draft_reply.`);
    const handler = await this.handlers.create(declaration, { input: options.input, textual: true });
    return this.section.add(new PromptEntry(name, options, handler));
  }

  locate(params: JsonObject): Invocation {
    const name = stringParam(params, 'name');
    const entry = this.section.get(name);
    if (!entry) throw McpError.invalidParams(`Unknown prompt: ${quote(name)}`);
    return { entry, args: objectParam(params, 'arguments') };
  }
}
