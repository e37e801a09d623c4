import type { Type } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { isRecord } from '../protocol/json.js';
import { DtoCompiler } from './dto/dto-compiler.js';
import { flatInput } from './flat-input.js';
import { MetaValidator } from './json-schema/dialects.js';
import { Repairer } from './json-schema/repairer.js';
import { shapeOf } from './json-schema/shape.js';
import { dtoOutput, rawOutput, standardOutput } from './output-schemas.js';
import { SchemaError } from './schema.error.js';
import type {
  InputSchema,
  InputSpec,
  JsonSchema,
  OutputSchema,
  OutputSource,
  SchemaSettings,
  SchemaSource,
} from './schema.types.js';
import { rawInput, type SourceInput, standardInput } from './source-input.js';
import { standardOf } from './standard-schema.js';
import { cached, type Fields, isPlain, lazy } from './values.js';

type Compiled = InputSchema | OutputSchema;

const MAX_RAW_SCHEMAS = 500;

/** Compiles DTOs, Standard Schemas and raw JSON Schemas for one app. Throws `SchemaError`. */
export class SchemaCompiler {
  private readonly dtos: DtoCompiler;
  private readonly meta = new MetaValidator();
  private readonly byIdentity = new WeakMap<object, Map<string, Compiled>>();
  /** A form's literal is a new object on each call, and a shared one may have been edited since. */
  private readonly byText = new LRUCache<string, Map<string, Compiled>>({ max: MAX_RAW_SCHEMAS });

  constructor(private readonly settings: SchemaSettings) {
    this.dtos = new DtoCompiler(settings);
  }

  input(spec: InputSpec): InputSchema {
    const { sources, args, rules, textual = false } = spec;
    const compile = (): InputSchema => this.withRepairs(this.compileInput(spec), textual);
    if (sources.length !== 1 || args.length) return compile();
    return this.remember(sources[0]!, JSON.stringify([textual, rules]), compile);
  }

  output(source: OutputSource): OutputSchema {
    const { maxIssues } = this.settings;
    if (Array.isArray(source)) {
      const [dto] = source as unknown[];
      if (source.length !== 1 || !isDto(dto)) {
        throw new SchemaError([
          'a list output is written [Dto], with one DTO class. For other items, use an array schema.',
        ]);
      }
      return this.remember(dto, 'list', () => dtoOutput(dto, this.dtos.outputSchema([dto]), maxIssues));
    }
    return this.remember(source, 'output', () => {
      if (isDto(source)) return dtoOutput(source, this.dtos.outputSchema(source), maxIssues);
      const standard = standardOf(source);
      return standard ? standardOutput(standard, maxIssues) : rawOutput(this.snapshot(source), maxIssues);
    });
  }

  private compileInput({ sources, args, rules }: InputSpec): SourceInput {
    if (sources.every(isDto)) return this.dtos.input({ dtos: sources, args, rules });
    if (sources.length > 1) {
      throw new SchemaError([
        'a Standard Schema or JSON Schema cannot be joined with another input object. Merge them into one.',
      ]);
    }
    const problems: string[] = [];
    const attempt = (compile: () => SourceInput): SourceInput | undefined => {
      try {
        return compile();
      } catch (error) {
        if (!(error instanceof SchemaError)) throw error;
        problems.push(...error.problems);
        return undefined;
      }
    };
    const source = attempt(() => this.compileSource(sources[0]!));
    const named = args.length
      ? attempt(() => this.dtos.input({ dtos: [], args, rules: rules?.slice(1) }))
      : undefined;
    if (!source || problems.length) throw new SchemaError(problems);
    return named ? flatInput(source, named, this.settings.maxIssues) : source;
  }

  private compileSource(source: SchemaSource): SourceInput {
    const standard = standardOf(source);
    const { maxIssues } = this.settings;
    return standard ? standardInput(standard, maxIssues) : rawInput(this.snapshot(source), maxIssues);
  }

  private withRepairs(input: SourceInput, textual: boolean): InputSchema {
    const { jsonSchema } = input;
    const { repair, limits } = this.settings;
    const shape = lazy(() => shapeOf(jsonSchema));
    const options = { dropNulls: repair, textual, limits };
    return {
      jsonSchema,
      repair:
        repair || textual ? (args) => new Repairer(options).repair(args, shape()) as Fields : (args) => args,
      check: (args) => input.check(args),
    };
  }

  /** A checked copy of a raw schema, which later edits to the author's object cannot reach. */
  private snapshot(source: unknown): JsonSchema {
    const schema = JSON.parse(rawText(source)) as JsonSchema;
    this.meta.assertValid(schema);
    return schema;
  }

  private remember<T extends Compiled>(source: object, use: string, compile: () => T): T {
    const create = (): Map<string, Compiled> => new Map();
    const uses =
      typeof source === 'function' || standardOf(source)
        ? cached(this.byIdentity, source, create)
        : cached<string, Map<string, Compiled>>(this.byText, rawText(source), create);
    return cached(uses, use, compile) as T;
  }
}

function isDto(source: unknown): source is Type {
  return typeof source === 'function' && !standardOf(source);
}

function rawText(source: unknown): string {
  if (!isRecord(source) || !isPlain(source)) {
    throw new SchemaError([
      'the schema is not a DTO class, a Standard Schema or a JSON Schema object. If it is undefined, look for a circular import.',
    ]);
  }
  try {
    return JSON.stringify(source, refuseLibrarySchemas);
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    throw new SchemaError([`the JSON Schema is not JSON: ${cause}. Use plain data, and $ref for recursion.`]);
  }
}

/** `{ id: z.string() }` would otherwise pass for a JSON Schema with one unknown keyword. */
function refuseLibrarySchemas(this: Fields, key: string, value: unknown): unknown {
  if (typeof value === 'function' || standardOf(this[key]))
    throw new Error(`"${key}" holds a class or a library's schema`);
  return value;
}
