import type { Type } from '@nestjs/common';
import { formatPath } from './issues.js';
import { JsonValidator } from './json-schema/json-validator.js';
import { Pruner } from './json-schema/pruner.js';
import { type Shape, shapeOf } from './json-schema/shape.js';
import { isSureToCompile } from './json-schema/sure-to-compile.js';
import type { Checked, Issue, JsonSchema, OutputSchema } from './schema.types.js';
import { DtoAdopter } from './serialization/dto-adopter.js';
import { PlainWriter } from './serialization/plain-writer.js';
import { stringify } from './serialization/serialize.js';
import type { IsFinal } from './serialization/spent-transforms.js';
import { type Standard, standardJsonSchema, standardPath } from './standard-schema.js';
import { lazy, then } from './values.js';

export function rawOutput(jsonSchema: JsonSchema, maxIssues: number): OutputSchema {
  const validator = new JsonValidator(jsonSchema, { maxIssues });
  if (!isSureToCompile(jsonSchema)) validator.assertCompiles();
  const write = checkedWriter(jsonSchema, validator, maxIssues);
  return { jsonSchema, adopt: (value) => value, stringify: (value, _, isFinal) => write(value, isFinal) };
}

/** The schema is our own, so compiling it can wait for the first result. */
export function dtoOutput(dto: Type, jsonSchema: JsonSchema, maxIssues: number): OutputSchema {
  const write = checkedWriter(jsonSchema, new JsonValidator(jsonSchema, { maxIssues }), maxIssues);
  const adopter = lazy(() => new DtoAdopter(dto));
  return {
    jsonSchema,
    adopt: (value, isFinal) => adopter().adopt(value, false, isFinal),
    stringify: (value, adopted, isFinal) =>
      write(adopted ? value : adopter().adopt(value, true, isFinal), isFinal),
  };
}

/** The handler's value is the schema's input, and the client gets its output. */
export function standardOutput(standard: Standard, maxIssues: number): OutputSchema {
  const jsonSchema = standardJsonSchema(standard, 'output');
  const accepted = standardJsonSchema(standard, 'input');
  const shape = lazy(() => shapeOf(accepted));
  const validator = new JsonValidator(accepted, { maxIssues });
  return {
    jsonSchema,
    adopt: (value) => value,
    stringify(value, _, isFinal) {
      const declared = declaredPart(value, shape(), validator, maxIssues, isFinal);
      if (declared.issues) return declared;
      return then(standard.validate(declared.value), (result): Checked<string> => {
        if (!result.issues) return { value: stringify(result.value) ?? 'null' };
        // Some libraries quote the value in their messages.
        const paths = result.issues.slice(0, maxIssues).map(standardPath);
        return { issues: paths.map((path) => ({ path, message: 'does not match the output schema' })) };
      });
    },
  };
}

function checkedWriter(
  schema: JsonSchema,
  validator: JsonValidator,
  maxIssues: number,
): (value: unknown, isFinal?: IsFinal) => Checked<string> {
  const shape = lazy(() => shapeOf(schema));
  return (value, isFinal) => {
    const declared = declaredPart(value, shape(), validator, maxIssues, isFinal);
    if (declared.issues) return declared;
    const issues = validator.issues(declared.value);
    return issues.length ? { issues } : { value: JSON.stringify(declared.value) };
  };
}

function declaredPart(
  value: unknown,
  shape: Shape,
  validator: JsonValidator,
  maxIssues: number,
  isFinal?: IsFinal,
): Checked<unknown> {
  const writer = new PlainWriter(isFinal);
  const plain = writer.write(value, '', shape) ?? null;
  if (!writer.needsPruning) return { value: plain };
  const issues: Issue[] = [];
  const pruned = new Pruner(validator, {
    unmatched(path) {
      if (issues.length < maxIssues)
        issues.push({ path: formatPath(path), message: 'matches no variant of the union' });
    },
  }).prune(plain, shape);
  return issues.length ? { issues } : { value: pruned };
}
