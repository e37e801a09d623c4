import { isRecord } from '../../protocol/json.js';
import type { JsonSchema } from '../schema.types.js';
import { compilePattern } from './pattern.js';
import { allSchemas } from './subschemas.js';

/** Ajv nests a block for each subschema, and thousands overflow the stack. */
const MAX_SUBSCHEMAS = 200;

/** Keywords for which Ajv takes every value that the meta-schema does. */
const INFALLIBLE = new Set([
  ...['$schema', '$comment', 'title', 'description', 'default', 'examples'],
  ...['readOnly', 'type', 'const', 'format', 'minLength', 'maxLength'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  ...['items', 'minItems', 'maxItems', 'uniqueItems'],
  ...['properties', 'required', 'additionalProperties', 'propertyNames', 'minProperties', 'maxProperties'],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'definitions'],
]);

/**
 * Whether compiling a schema that has passed its meta-schema could reveal no further mistake. Compiling is most of
 * what a schema costs the boot, so such a schema waits for its first use. Any keyword not known here means no.
 */
export function isSureToCompile(root: JsonSchema): boolean {
  const all = allSchemas(root);
  return (
    all.length <= MAX_SUBSCHEMAS &&
    all.every(({ schema }) =>
      Object.entries(schema).every(([keyword, value]) => isSure(keyword, value, root)),
    )
  );
}

/** The meta-schema of draft-07 does not know `deprecated`, `writeOnly` or `$defs`, and lets anything pass there. */
function isSure(keyword: string, value: unknown, root: JsonSchema): boolean {
  switch (keyword) {
    case 'enum':
      return Array.isArray(value) && value.length > 0;
    case 'deprecated':
    case 'writeOnly':
      return typeof value === 'boolean';
    case 'pattern':
      return isPattern(value as string);
    case '$defs':
      return !String(root.$schema).includes('draft-07');
    case '$ref':
      return namesDefinition(value as string, root);
    default:
      return INFALLIBLE.has(keyword);
  }
}

function isPattern(pattern: string): boolean {
  try {
    compilePattern(pattern);
    return true;
  } catch {
    return false;
  }
}

/** A definition that is a reference itself could start a loop. */
function namesDefinition(ref: string, root: JsonSchema): boolean {
  const [, place, name = ''] = /^#\/(\$defs|definitions)\/(\w+)$/.exec(ref) ?? [];
  const definitions = place && root[place];
  const target = isRecord(definitions) && Object.hasOwn(definitions, name) && definitions[name];
  return isRecord(target) && !('$ref' in target);
}
