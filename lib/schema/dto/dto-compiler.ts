import type { Type } from '@nestjs/common';
import type { ArgSpec, InputSchema, JsonSchema, RuleSelection, SchemaSettings } from '../schema.types.js';
import { cached } from '../values.js';
import { argField } from './arg-field.js';
import { CheckRun } from './readers/check-run.js';
import type { DtoModel, ModelOf } from './dto.model.js';
import { fillInputModel } from './input-model.js';
import { emptyModel, modelCache } from './model-cache.js';
import { fillOutputModel } from './output-model.js';
import { ReaderCache } from './readers/reader-cache.js';
import { SchemaRenderer } from './schema-renderer.js';

interface DtoInputSpec {
  dtos: readonly Type[];
  args: readonly ArgSpec[];
  rules?: RuleSelection;
}

/** Turns DTO classes into JSON Schemas and validators, once for each class. Throws `SchemaError`. */
export class DtoCompiler {
  private readonly inputs = new Map<string, ReaderCache>();
  private readonly outputModelOf = modelCache(fillOutputModel);

  constructor(private readonly settings: SchemaSettings) {}

  /** One flat object. Its check yields an instance of each DTO, then the value of each arg. */
  input({ dtos, args, rules = {} }: DtoInputSpec): Pick<InputSchema, 'jsonSchema' | 'check'> {
    const { maxIssues } = this.settings;
    const cache = this.readersFor(rules);
    const models = dtos.map(cache.modelOf);
    if (args.length) models.push(argsModel(args, cache.modelOf));
    const jsonSchema = new SchemaRenderer().document(models);
    const readers = models.map((model) => cache.object(model));
    const keys = new Set(Object.keys(jsonSchema.properties ?? {}));
    const isShared = readers.length !== 1;
    return {
      jsonSchema,
      check(input) {
        const run = new CheckRun(maxIssues);
        if (isShared) run.failUnknownKeys(input, keys);
        const values: unknown[] = readers.map((reader) => reader.read(input, run, isShared));
        if (args.length) {
          const named = values.pop() as Record<string, unknown>;
          for (const { name } of args) values.push(Object.hasOwn(named, name) ? named[name] : undefined);
        }
        return run.result(values);
      },
    };
  }

  /** What `instanceToPlain` gives for the class, or for a list of it. */
  outputSchema(dto: Type | readonly [Type]): JsonSchema {
    const isList = typeof dto !== 'function';
    return new SchemaRenderer().document([this.outputModelOf(isList ? dto[0] : dto)], isList);
  }

  private readersFor(rules: RuleSelection): ReaderCache {
    return cached(this.inputs, JSON.stringify(rules), () => {
      const modelOf = modelCache((model, nested) => fillInputModel(model, rules, nested));
      return new ReaderCache(modelOf, this.settings.maxIssues);
    });
  }
}

function argsModel(args: readonly ArgSpec[], modelOf: ModelOf): DtoModel {
  const model = emptyModel(Object);
  model.fields = args.map((arg) =>
    argField(arg, modelOf, (problem) => model.problems.push(`@Arg('${arg.name}'): ${problem}`)),
  );
  return model;
}
