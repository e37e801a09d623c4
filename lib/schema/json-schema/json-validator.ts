import type { ErrorObject, Options, ValidateFunction } from 'ajv';
import { formatPath } from '../issues.js';
import { SchemaError } from '../schema.error.js';
import type { Issue, JsonSchema } from '../schema.types.js';
import { unknownKeyMessage } from '../unknown-key.js';
import { cached, type Fields, lazy } from '../values.js';
import { createAjv } from './dialects.js';
import { parsePointer } from './schema-index.js';

const KEY = 'urn:nest-mcp-kit:schema';
/** Ajv cannot stop after some errors, so a larger value is told of its first fault only. */
const MAX_VALUES_FOR_ALL_ERRORS = 2000;

/** Validates against one schema. Nothing is compiled until it is needed, and no issue quotes a value. */
export class JsonValidator {
  private readonly ajv = lazy(() => this.load({}));
  private readonly quick = lazy(() => this.ajv().getSchema(KEY) as ValidateFunction);
  private readonly thorough = lazy(() => this.load({ allErrors: true }).getSchema(KEY) as ValidateFunction);
  private readonly parts = new Map<string, ValidateFunction>();

  constructor(
    private readonly schema: JsonSchema,
    private readonly options: { maxIssues: number; useDefaults?: boolean },
  ) {}

  /** Compiles now, so that a schema that cannot work stops the boot. */
  assertCompiles(): void {
    try {
      if ('$async' in this.quick()) throw new Error('"$async" is not JSON Schema');
    } catch (error) {
      const cause = (error as Error).message.replace(` from id ${KEY}`, '');
      throw new SchemaError([
        `the JSON Schema cannot be compiled: ${cause}. Correct it; a $ref must point inside it.`,
      ]);
    }
  }

  /** Whether the subschema at a JSON Pointer accepts the value. */
  accepts(pointer: string | undefined, value: unknown): boolean {
    if (pointer === undefined) return true;
    return cached(
      this.parts,
      pointer,
      () => this.ajv().getSchema(`${KEY}#${pointer}`) as ValidateFunction,
    ).call({}, value);
  }

  /** `siblings` are keys that are valid beside the root's own. */
  issues(value: unknown, siblings: readonly string[] = []): Issue[] {
    let validate = this.quick();
    if (validate.call({}, value)) return [];
    if (remainingBudget(value, MAX_VALUES_FOR_ALL_ERRORS) > 0) (validate = this.thorough()).call({}, value);
    const errors = validate.errors!.slice(0, this.options.maxIssues);
    validate.errors = null;
    return errors.map((error) => toIssue(error, value, siblings));
  }

  private load(options: Options): ReturnType<typeof createAjv> {
    const ajv = createAjv(this.schema, { verbose: true, useDefaults: this.options.useDefaults, ...options });
    ajv.addSchema(this.schema, KEY);
    return ajv;
  }
}

function remainingBudget(value: unknown, budget: number): number {
  if (typeof value !== 'object' || value === null) return budget - 1;
  for (const key of Object.keys(value))
    if ((budget = remainingBudget((value as Fields)[key], budget)) <= 0) break;
  return budget - 1;
}

function toIssue(error: ErrorObject, root: unknown, siblings: readonly string[]): Issue {
  let node = root;
  const path = parsePointer(error.instancePath).map((key) => {
    const isIndex = Array.isArray(node);
    node = (node as Fields | undefined)?.[key];
    return isIndex ? Number(key) : key;
  });
  const params = error.params as Fields;
  const unknownKey = params.additionalProperty ?? params.unevaluatedProperty;
  if (typeof unknownKey === 'string') {
    const declared = Object.keys((error.parentSchema as JsonSchema).properties ?? {});
    const message = unknownKeyMessage(unknownKey, path.length ? declared : [...declared, ...siblings]);
    return { path: formatPath([...path, unknownKey]), message };
  }
  if (error.keyword === 'required') {
    return { path: formatPath([...path, params.missingProperty as string]), message: 'is required' };
  }
  const allowed =
    error.keyword === 'const' ? [params.allowedValue] : (params.allowedValues as unknown[] | undefined);
  const message = allowed
    ? `must be one of ${allowed.map((item) => JSON.stringify(item)).join(', ')}`
    : error.message!;
  return { path: formatPath(path), message };
}
