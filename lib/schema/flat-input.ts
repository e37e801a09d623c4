import { SchemaIndex } from './json-schema/schema-index.js';
import { allSchemas, isComposed } from './json-schema/subschemas.js';
import { SchemaError } from './schema.error.js';
import type { Checked, JsonSchema } from './schema.types.js';
import type { SourceInput } from './source-input.js';
import { type Fields, setField, then } from './values.js';

/** Keywords that judge an object's keys as a whole, and so would also judge the keys of `@Arg` parameters. */
const WHOLE_OBJECT = ['propertyNames', 'minProperties', 'maxProperties', 'enum', 'const'];

/** Joins a schema and `@Arg` parameters into one flat object. Each still checks its own keys. */
export function flatInput(source: SourceInput, named: SourceInput, maxIssues: number): SourceInput {
  const names = Object.keys(named.jsonSchema.properties ?? {});
  return {
    jsonSchema: mergeSchemas(source.jsonSchema, named.jsonSchema),
    check(args) {
      const own: Fields = {};
      const rest: Fields = {};
      for (const [key, value] of Object.entries(args)) setField(names.includes(key) ? own : rest, key, value);
      return then(source.check(rest, names), (first) =>
        then(named.check(own), (second): Checked<unknown[]> => {
          if (!first.issues && !second.issues) return { value: [...first.value, ...second.value] };
          return { issues: [...(first.issues ?? []), ...(second.issues ?? [])].slice(0, maxIssues) };
        }),
      );
    },
  };
}

function mergeSchemas(source: JsonSchema, named: JsonSchema): JsonSchema {
  const merged = { ...source };
  const problems: string[] = [];
  for (const keyword of ['properties', '$defs']) {
    if (!named[keyword]) continue;
    const [theirs, ours] = [(source[keyword] ?? {}) as Fields, named[keyword] as Fields];
    for (const name of Object.keys(ours).filter((key) => Object.hasOwn(theirs, key))) {
      problems.push(`"${name}" is in the ${keyword} of both the input schema and an @Arg. Rename one.`);
    }
    merged[keyword] = { ...ours, ...theirs };
  }
  const index = new SchemaIndex(source);
  const recursive = allSchemas(source).some(({ schema }) => index.target(schema) === source);
  if (recursive || isComposed(source) || WHOLE_OBJECT.some((keyword) => keyword in source)) {
    problems.push(
      '@Arg cannot be added to an input schema whose root is recursive, composed or limits its keys. Declare the argument in the schema.',
    );
  }
  if (problems.length) throw new SchemaError(problems);
  const required = [...new Set([...(named.required ?? []), ...(source.required ?? [])])];
  return required.length ? { ...merged, required } : merged;
}
