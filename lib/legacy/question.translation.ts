import { randomUUID } from 'node:crypto';
import type { InputRequest } from '../elicitation/conversation/transcript.js';
import type { JsonSchema } from '../schema/schema.types.js';
import { ToolError } from '../tools/tool.error.js';

const FIRST_WITH_MODES = '2025-11-25';

function toEarlyField(name: string, { oneOf, ...field }: JsonSchema): JsonSchema {
  if (field.type === 'array') {
    throw new ToolError(
      `This client's protocol revision cannot show the multiple choice "${name}", so the request was stopped.`,
    );
  }
  const choices = oneOf as { const: string; title: string }[] | undefined;
  return choices
    ? { ...field, enum: choices.map((choice) => choice.const), enumNames: choices.map(({ title }) => title) }
    : field;
}

export function translateQuestion({ method, params }: InputRequest, version: string): InputRequest {
  if (method !== 'elicitation/create') return { method, params };
  if (params.mode === 'url') return { method, params: { ...params, elicitationId: randomUUID() } };
  if (version >= FIRST_WITH_MODES) return { method, params };
  const schema = params.requestedSchema as JsonSchema;
  const fields = Object.entries(schema.properties ?? {}).map(
    ([name, field]) => [name, toEarlyField(name, field)] as const,
  );
  return {
    method,
    params: {
      message: params.message,
      requestedSchema: { ...schema, properties: Object.fromEntries(fields) },
    },
  };
}
