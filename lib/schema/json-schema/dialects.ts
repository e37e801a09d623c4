import { Ajv, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { SchemaError } from '../schema.error.js';
import type { JsonSchema } from '../schema.types.js';
import { cached } from '../values.js';
import { Identities } from './identities.js';
import { compilePattern } from './pattern.js';

type Dialect = typeof Ajv | typeof Ajv2020;

/** What lasts for one validation. A validating function is called with a new one as `this`. */
interface Validation {
  identities?: Identities;
}

const OPTIONS: Options = {
  strict: false,
  strictNumbers: true,
  validateFormats: false,
  ownProperties: true,
  logger: false,
  code: { regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: 'compilePattern' }) },
};

function dialectOf({ $schema }: JsonSchema): Dialect {
  const uri = typeof $schema === 'string' ? $schema.replace(/^https?:\/\/|#$/g, '') : $schema;
  if (uri === undefined || uri === 'json-schema.org/draft/2020-12/schema') return Ajv2020;
  if (uri === 'json-schema.org/draft-07/schema') return Ajv;
  throw new SchemaError([
    `the JSON Schema dialect ${JSON.stringify($schema)} is not supported. Use 2020-12 or draft-07.`,
  ]);
}

/** Ajv's own rule divides in binary, and so refuses 19.99 as a multiple of 0.01. */
function isMultiple(divisor: number, value: number): boolean {
  if (Number.isInteger(divisor)) return value % divisor === 0;
  const quotient = value / divisor;
  return Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 2 * Number.EPSILON;
}

/** Ajv's own rule compares every pair of objects, so one long list would hold up the process for minutes. */
function isUnique(this: Validation, required: boolean, items: unknown[]): boolean {
  if (!required) return true;
  const identities = (this.identities ??= new Identities());
  return new Set(items.map((item) => identities.of(item))).size === items.length;
}

const INHERITED = Object.getOwnPropertyNames(Object.prototype).map((name) => JSON.stringify(name));

/** Telling own keys from inherited ones makes validation several times slower, and matters only for these. */
function namesInheritedKey(schema: JsonSchema): boolean {
  const text = JSON.stringify(schema);
  return INHERITED.some((name) => text.includes(name));
}

/** An Ajv keeps all it ever compiled and refuses a repeated `$id`, so each schema gets a light one of its own. */
export function createAjv(schema: JsonSchema, options: Options): Ajv | Ajv2020 {
  const ajv = new (dialectOf(schema))({
    ...OPTIONS,
    meta: false,
    validateSchema: false,
    passContext: true,
    ownProperties: namesInheritedKey(schema),
    ...options,
  });
  ajv.removeKeyword('multipleOf').addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    errors: false,
    validate: isMultiple,
    error: { message: ({ schema: divisor }) => `must be a multiple of ${String(divisor)}` },
  });
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    schemaType: 'boolean',
    errors: false,
    validate: isUnique,
    error: { message: 'must not have duplicate items' },
  });
  return ajv;
}

/** Checks raw schemas against their dialect's meta-schema, which is compiled on first use. */
export class MetaValidator {
  private readonly instances = new Map<Dialect, Ajv | Ajv2020>();

  assertValid(schema: JsonSchema): void {
    const dialect = dialectOf(schema);
    const ajv = cached(this.instances, dialect, () => new dialect({ ...OPTIONS, allErrors: true }));
    const { $schema, ...body } = schema;
    if (ajv.validateSchema(body)) return;
    const byPlace = new Map(ajv.errors?.toReversed().map((error) => [error.instancePath, error.message]));
    throw new SchemaError(
      [...byPlace]
        .reverse()
        .map(([place, message]) => `the JSON Schema is invalid: #${place} ${message}. Correct it.`),
    );
  }
}
