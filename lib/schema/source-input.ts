import { losesDigits } from '../protocol/rounded-numbers.js';
import { formatPath, roundingIssue } from './issues.js';
import { JsonValidator } from './json-schema/json-validator.js';
import { toObjectRoot } from './json-schema/object-root.js';
import { Pruner } from './json-schema/pruner.js';
import { shapeOf } from './json-schema/shape.js';
import { isSureToCompile } from './json-schema/sure-to-compile.js';
import { SchemaError } from './schema.error.js';
import type { Checked, Issue, JsonSchema } from './schema.types.js';
import { type Standard, standardJsonSchema, standardPath } from './standard-schema.js';
import { unknownKeyMessage } from './unknown-key.js';
import { type Fields, lazy, then } from './values.js';

/** The input that a Standard Schema or a raw JSON Schema describes. */
export interface SourceInput {
  jsonSchema: JsonSchema;
  /** `siblings` are the names of `@Arg` parameters, offered as corrections of a misspelt key. */
  check(args: Fields, siblings?: readonly string[]): Checked<unknown[]> | Promise<Checked<unknown[]>>;
}

/** A library collects every fault, and for more values than this they could fill the heap. */
const MAX_UNSCREENED_VALUES = 5000;

const NOT_AN_OBJECT =
  'the input schema must have type "object", since arguments are named. Wrap it in an object.';

export function rawInput(jsonSchema: JsonSchema, maxIssues: number): SourceInput {
  if (jsonSchema.type !== 'object') throw new SchemaError([NOT_AN_OBJECT]);
  const useDefaults = JSON.stringify(jsonSchema).includes('"default":');
  const validator = new JsonValidator(jsonSchema, { maxIssues, useDefaults });
  if (!isSureToCompile(jsonSchema)) validator.assertCompiles();
  return {
    jsonSchema,
    check(args, siblings) {
      // Ajv writes defaults into the value that it is given.
      const value: unknown = useDefaults ? JSON.parse(JSON.stringify(args)) : args;
      const issues = validator.issues(value, siblings);
      return issues.length ? { issues } : { value: [value] };
    },
  };
}

export function standardInput(standard: Standard, maxIssues: number): SourceInput {
  const exact = standardJsonSchema(standard, 'input');
  const jsonSchema = toObjectRoot(exact);
  if (!jsonSchema) throw new SchemaError([NOT_AN_OBJECT]);
  const shape = lazy(() => shapeOf(exact));
  const validator = new JsonValidator(exact, { maxIssues });
  return {
    jsonSchema,
    check(args, siblings = []) {
      // Most libraries strip unknown keys without a word, so they are looked for here.
      const issues: Issue[] = [];
      const pruner = new Pruner(validator, {
        undeclared(path, key, { properties }) {
          if (issues.length >= maxIssues) return;
          const message = unknownKeyMessage(key, [...properties.keys(), ...(path.length ? [] : siblings)]);
          issues.push({ path: formatPath([...path, key]), message });
        },
        // `z.coerce.number()` would round it.
        text(path, key, text, member) {
          if (member.takesAnyString || issues.length >= maxIssues) return;
          if (losesDigits(text) && !member.admits(text)) issues.push(roundingIssue([...path, key]));
        },
      });
      const declared = pruner.prune(args, shape());
      if (pruner.visited > MAX_UNSCREENED_VALUES) {
        const found = issues.length ? issues : validator.issues(args, siblings);
        if (found.length) return { issues: found };
      }
      return then(standard.validate(issues.length ? declared : args), (result): Checked<unknown[]> => {
        if (!result.issues) return issues.length ? { issues } : { value: [result.value] };
        const found = result.issues.slice(0, maxIssues - issues.length);
        return {
          issues: [
            ...issues,
            ...found.map((issue) => ({ path: standardPath(issue), message: issue.message })),
          ],
        };
      });
    },
  };
}
