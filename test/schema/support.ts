import { DEFAULT_LIMITS } from '../../lib/config/limits.js';
import { SchemaCompiler } from '../../lib/schema/schema-compiler.js';
import type { InputSpec, SchemaSettings } from '../../lib/schema/schema.types.js';

export const compiler = (settings: Partial<SchemaSettings> = {}) =>
  new SchemaCompiler({ repair: true, maxIssues: 20, limits: DEFAULT_LIMITS, ...settings });

const shared = compiler();

export const input = (source: any, spec: Partial<InputSpec> = {}) =>
  shared.input({ sources: [source], args: [], ...spec });

export const object = (properties: Record<string, any>, rest = {}) => ({
  type: 'object',
  properties,
  ...rest,
});

export const output = (source: any) => shared.output(source);

/** The parsed result, or the issues. */
export async function written(source: any, value: unknown, adopted?: boolean) {
  const result = await output(source).stringify(value, adopted);
  return result.issues ? { issues: result.issues } : JSON.parse(result.value);
}
