import { Injectable } from '@nestjs/common';
import { DeclarationError } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import type { Entry, Invocation } from '../execution/entry.interface.js';
import { unwrapEnvelope } from '../execution/envelope.js';
import { rethrowAsMcpError } from '../execution/failures.js';
import { HandlerFactory } from '../execution/handler.factory.js';
import { Section } from '../execution/section.js';
import { PromptsFeature } from '../prompts/prompts.feature.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { objectParam, stringParam } from '../protocol/params.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import { ResourcesFeature } from '../resources/resources.feature.js';
import type { JsonSchema } from '../schema/schema.types.js';
import type { CompleteOptions } from './complete.decorator.js';

const MAX_VALUES = 100;

const fieldsOf = ({ handler }: Pick<Entry, 'handler'>): Record<string, JsonSchema> =>
  handler.binder.input.jsonSchema.properties ?? {};

/** The values that a schema lists, also where it is nullable or a union. */
function membersOf(schema: JsonSchema = {}): string[] {
  const own = (schema.enum ?? [schema.const ?? null]) as unknown[];
  const variants = (schema.anyOf ?? schema.oneOf ?? []) as JsonSchema[];
  return [...own.filter((member) => typeof member !== 'object').map(String), ...variants.flatMap(membersOf)];
}

function presentValues(values: unknown): Result {
  if (!Array.isArray(values) || values.some((value) => typeof value === 'object'))
    throw new Error('A @Complete method must return an array of strings.');
  const total = values.length;
  return {
    completion: { values: values.slice(0, MAX_VALUES).map(String), total, hasMore: total > MAX_VALUES },
  };
}

@Injectable()
export class CompletionsFeature {
  private readonly completers = new WeakMap<Entry, Section>();

  constructor(
    private readonly handlers: HandlerFactory,
    private readonly prompts: PromptsFeature,
    private readonly resources: ResourcesFeature,
  ) {}

  async add(declaration: Declaration<CompleteOptions>): Promise<Entry> {
    const { prompt, resource, argument } = declaration.options;
    const subject =
      prompt === undefined ? this.resources.templates.get(resource) : this.prompts.section.get(prompt);
    if (!subject) {
      throw new DeclarationError(
        `"${prompt ?? resource}" is no prompt or resource template. Name one exactly as it is listed.`,
      );
    }
    const names = Object.keys(fieldsOf(subject));
    if (!names.includes(argument)) {
      throw new DeclarationError(
        `"${subject.key}" has no argument "${argument}". Use one of: ${names.join(', ')}.`,
      );
    }
    const handler = await this.handlers.create(declaration, {
      scalar: argument,
      textual: true,
      protectedLike: subject.handler,
    });
    const section = this.completers.get(subject) ?? new Section('completions');
    this.completers.set(subject, section);
    return section.add({
      key: argument,
      definition: {},
      subject,
      handler,
      present: (outcome) => presentValues(unwrapEnvelope(outcome)),
      presentError: rethrowAsMcpError,
    });
  }

  locate(params: JsonObject): Invocation {
    const subject = this.subjectOf(objectParam(params, 'ref'));
    const argument = objectParam(params, 'argument');
    const [name, typed] = [stringParam(argument, 'name'), stringParam(argument, 'value')];
    const known = { ...objectParam(objectParam(params, 'context'), 'arguments'), [name]: typed };
    const entry = this.completers.get(subject)?.get(name);
    if (entry) {
      const taken = Object.entries(known).filter(([key]) => Object.hasOwn(fieldsOf(entry), key));
      return { entry, args: Object.fromEntries(taken) };
    }
    // With no method to call, the subject's guards decide who sees the members of an enum.
    const values = membersOf(fieldsOf(subject)[name]).filter((member) =>
      member.toLowerCase().startsWith(typed.toLowerCase()),
    );
    return { entry: subject, args: known, result: presentValues(values) };
  }

  private subjectOf(ref: JsonObject): Entry {
    if (ref.type !== 'ref/prompt' && ref.type !== 'ref/resource') {
      throw McpError.invalidParams('"ref.type" must be "ref/prompt" or "ref/resource".');
    }
    if (ref.type === 'ref/prompt') return this.prompts.locate({ name: ref.name }).entry;
    const uri = stringParam(ref, 'uri');
    const entry = this.resources.templates.get(uri) ?? this.resources.fixed.get(uri);
    if (!entry) throw McpError.invalidParams(`Unknown resource template: ${quote(uri)}`);
    return entry;
  }
}
