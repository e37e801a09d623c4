import { isRecord } from '../../protocol/json.js';
import type { FieldOptions, JsonSchema } from '../schema.types.js';
import { isScalar } from './type-hints.js';

/** The words about a field. `@Field` comes before `@ApiProperty`, and that before the swagger plugin. */
export function annotationsOf(field?: FieldOptions, api?: JsonSchema, plugin?: JsonSchema): JsonSchema {
  if (!field && !api && !plugin) return {};
  const { title, description, examples, header } = field ?? {};
  const swagger = { ...plugin, ...api };
  const annotations = {
    title: title ?? swagger.title,
    description: description ?? swagger.description,
    examples: examples ?? examplesOf(swagger),
    deprecated: swagger.deprecated || undefined,
    'x-mcp-header': header,
  };
  return Object.fromEntries(Object.entries(annotations).filter(([, value]) => value !== undefined));
}

function examplesOf({ example, examples }: JsonSchema): unknown[] | undefined {
  if (Array.isArray(examples)) return examples as unknown[];
  if (!isRecord(examples)) return example === undefined ? undefined : [example];
  return Object.values(examples).map((one) => (isRecord(one) && 'value' in one ? one.value : one));
}

/** Whether a default can be published as it is. */
export function isJsonDefault(value: unknown): boolean {
  return Array.isArray(value) ? value.every(isScalar) : isScalar(value);
}
