import { DtoCompiler } from '../../../lib/schema/dto/dto-compiler.js';
import { SchemaError } from '../../../lib/schema/schema.error.js';

export const compiler = (maxIssues = 20) => new DtoCompiler({ repair: true, maxIssues });

export function compile(dto, rules?) {
  const input = compiler().input({ dtos: [dto], args: [], rules: [rules] });
  const check = (args): any => input.check(args);
  return {
    schema: input.jsonSchema as any,
    properties: input.jsonSchema.properties as any,
    check,
    value(args) {
      const { value, issues } = check(args);
      expect(issues).toBeUndefined();
      return value[0];
    },
    issues: (args) => (check(args).issues ?? []).map(({ path, message }) => `${path}: ${message}`),
  };
}

/** A class whose properties carry the given decorators. */
export function dtoWith(fields: Record<string, PropertyDecorator[]>) {
  class Generated {}
  for (const [name, decorators] of Object.entries(fields)) {
    for (const decorate of decorators) decorate(Generated.prototype, name);
  }
  return Generated;
}

export function problemsOf(action: () => unknown) {
  try {
    action();
  } catch (error) {
    if (error instanceof SchemaError) return error.problems;
    throw error;
  }
  return [];
}
