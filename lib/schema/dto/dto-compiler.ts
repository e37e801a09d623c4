import type { Type } from '@nestjs/common';
import type {
  ArgSpec,
  InputSchema,
  InputSpec,
  JsonSchema,
  RuleSelection,
  SchemaSettings,
} from '../schema.types.js';
import { cached } from '../values.js';
import { argField } from './arg-field.js';
import { CheckRun } from './readers/check-run.js';
import type { DtoModel, ModelOf } from './dto.model.js';
import { fillInputModel } from './input-model.js';
import { emptyModel, modelCache } from './model-cache.js';
import { fillOutputModel } from './output-model.js';
import { ReaderCache } from './readers/reader-cache.js';
import { SchemaRenderer } from './schema-renderer.js';

interface DtoInputSpec extends Pick<InputSpec, 'args' | 'rules'> {
  dtos: readonly Type[];
}

/** Turns DTO classes into JSON Schemas and validators, once for each class. Throws `SchemaError`. */
export class DtoCompiler {
  private readonly inputs = new Map<string, ModelOf>();
  private readonly readers: ReaderCache;
  private readonly outputModelOf = modelCache(fillOutputModel);

  constructor(private readonly settings: SchemaSettings) {
    this.readers = new ReaderCache(settings.maxIssues);
  }

  /** One flat object. Its check yields an instance of each DTO, then the value of each arg. */
  input({ dtos, args, rules = [] }: DtoInputSpec): Pick<InputSchema, 'jsonSchema' | 'check'> {
    const { maxIssues } = this.settings;
    const models = dtos.map((dto, index) => this.modelsUnder(rules[index])(dto));
    if (args.length) models.push(this.argsModel(args, rules.slice(dtos.length)));
    const jsonSchema = new SchemaRenderer().document(models);
    const readers = models.map((model) => this.readers.object(model));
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

  private modelsUnder(rules: RuleSelection = {}): ModelOf {
    return cached(this.inputs, JSON.stringify(rules), () =>
      modelCache((model, nested) => fillInputModel(model, rules, nested)),
    );
  }

  private argsModel(args: readonly ArgSpec[], rules: InputSpec['rules']): DtoModel {
    const model = emptyModel(Object);
    model.fields = args.map((arg, index) =>
      argField(arg, this.modelsUnder(rules?.[index]), (problem) =>
        model.problems.push(`@Arg('${arg.name}'): ${problem}`),
      ),
    );
    return model;
  }
}
