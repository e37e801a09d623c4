import { type ArgumentMetadata, Injectable, type PipeTransform } from '@nestjs/common';
import type { Declaration } from '../../discovery/declaration.js';
import { SchemaCompiler } from '../../schema/schema-compiler.js';
import type { InputSchema } from '../../schema/schema.types.js';
import { ArgumentBinder, type Binding } from './argument.binder.js';
import { EnhancerResolver } from '../enhancers/enhancer.resolver.js';
import { NestContainer } from '../nest/nest-container.js';
import type { Parameter } from './parameter.js';
import { type PipePlan, planPipes, type Pipes } from './pipe-plan.js';
import { shareNames } from './route-parameters.js';
import { readSignature, type SignatureOptions } from './signature.js';

export interface BinderOptions extends SignatureOptions {
  /** The protocol sends every argument as a string. */
  textual?: boolean;
}

/** A DTO may call a field optional that the path cannot do without. */
function requiring(input: InputSchema, names: readonly string[]): InputSchema {
  const required = [...new Set([...names, ...(input.jsonSchema.required ?? [])])];
  return { ...input, jsonSchema: { ...input.jsonSchema, required } };
}

/** What pipes are told about a parameter. */
function metadataOf(parameter: Parameter): ArgumentMetadata {
  const { from, place, metatype, schema } = parameter;
  const data = from === 'arg' ? parameter.arg.name : from === 'request' ? parameter.data : undefined;
  return {
    type: place ?? (from === 'request' ? 'custom' : 'body'),
    metatype,
    data: data as string,
    ...(schema ? { schema: schema as never } : {}),
  };
}

@Injectable()
export class BinderFactory {
  constructor(
    private readonly container: NestContainer,
    private readonly enhancers: EnhancerResolver,
    private readonly schemas: SchemaCompiler,
  ) {}

  async create(declaration: Declaration, options: BinderOptions): Promise<ArgumentBinder> {
    const { textual, pathVariables } = options;
    let parameters = readSignature(declaration, options);
    let plans = await this.planPipes(declaration, parameters);
    const rulesOf = (parameter: Parameter): PipePlan['rules'] => plans[parameters.indexOf(parameter)]?.rules;
    const keysOf = (parameter: Parameter): string[] => {
      if (parameter.from !== 'source') return parameter.from === 'arg' ? [parameter.arg.name] : [];
      return Object.keys(
        this.schemas.input({ sources: [parameter.source], args: [], rules: [rulesOf(parameter)] }).jsonSchema
          .properties ?? {},
      );
    };
    const sources = parameters.filter((parameter) => parameter.from === 'source');
    if (pathVariables) {
      parameters = shareNames(parameters, sources.flatMap(keysOf));
      plans = await this.planPipes(declaration, parameters);
    }
    const args = parameters.filter((parameter) => parameter.from === 'arg');
    const slots: Parameter[] = [...sources, ...args];
    const input = this.schemas.input({
      sources: sources.map(({ source }) => source),
      args: args.map(({ arg }) => arg),
      rules: slots.map(rulesOf),
      textual,
    });

    const bindings = parameters.map((parameter, index): Binding => {
      // The first DTO also takes the unknown keys, as the body of a route would.
      const takesRest = parameter === sources[0];
      const keys = new Set(takesRest ? slots.slice(1).flatMap(keysOf) : keysOf(parameter));
      return {
        ...(plans[index] as PipePlan),
        parameter,
        slot: slots.indexOf(parameter),
        metadata: metadataOf(parameter),
        owns: (key) => keys.has(key) !== takesRest,
      };
    });
    const inPath = pathVariables?.flatMap(({ name, optional }) => (optional ? [] : name)) ?? [];
    return new ArgumentBinder(inPath.length > 0 ? requiring(input, inPath) : input, bindings);
  }

  private async planPipes(declaration: Declaration, parameters: readonly Parameter[]): Promise<PipePlan[]> {
    const global = this.container.globalEnhancers<PipeTransform>('pipe');
    const declared = await this.enhancers.declared<PipeTransform>('pipe', declaration);
    const plans: PipePlan[] = [];
    for (const parameter of parameters) {
      const own: Pipes = await this.enhancers.inModuleOf(declaration, 'pipe', parameter.pipes);
      if (parameter.from !== 'request') plans.push(planPipes(global, [...declared, ...own]));
      else plans.push({ before: [], after: parameter.piped ? [...global, ...declared, ...own] : [] });
    }
    return plans;
  }
}
