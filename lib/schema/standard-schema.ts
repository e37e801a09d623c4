import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { formatPath } from './issues.js';
import { toHostSchema } from './json-schema/host-schema.js';
import { SchemaError } from './schema.error.js';
import type { JsonSchema } from './schema.types.js';

export type Standard = StandardSchemaV1.Props & Partial<Pick<StandardJSONSchemaV1.Props, 'jsonSchema'>>;

type Carrier = { '~standard'?: Standard; schema?: Carrier } | undefined;

/** Also finds the schema that a class carries in a static `schema`, as those of nestjs-zod do. */
export function standardOf(source: unknown): Standard | undefined {
  const carrier = source as Carrier;
  const standard =
    carrier?.['~standard'] ?? (typeof source === 'function' ? carrier?.schema?.['~standard'] : undefined);
  // A JSON Schema made by zod's toJSONSchema() carries a hidden validator, which its author may have edited it away from.
  return standard && !(typeof source === 'object' && isBareJson(source!)) ? standard : undefined;
}

function isBareJson(source: object): boolean {
  return Object.hasOwn(source, '$schema');
}

export function standardJsonSchema({ vendor, jsonSchema }: Standard, side: 'input' | 'output'): JsonSchema {
  if (!jsonSchema) {
    throw new SchemaError([
      `this ${vendor} schema cannot describe itself: it has no "~standard.jsonSchema". ` +
        'Use a version that implements Standard JSON Schema (zod 4.2 or later), or pass a raw JSON Schema.',
    ]);
  }
  try {
    return toHostSchema(jsonSchema[side]({ target: 'draft-2020-12' }));
  } catch (error) {
    throw new SchemaError([
      `this ${vendor} schema has no JSON Schema for its ${side}: ${(error as Error).message}. ` +
        'Use types that JSON has, such as an ISO string for a date.',
    ]);
  }
}

export function standardPath({ path = [] }: StandardSchemaV1.Issue): string {
  return formatPath(path.map((step) => (typeof step === 'object' ? step.key : step)));
}
