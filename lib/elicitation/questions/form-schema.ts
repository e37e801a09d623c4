import type { JsonSchema } from '../../schema/schema.types.js';

const COMMON = ['type', 'title', 'description', 'default'];
const KEYWORDS: Record<string, string[]> = {
  string: [...COMMON, 'minLength', 'maxLength', 'format', 'enum', 'enumNames', 'oneOf'],
  number: [...COMMON, 'minimum', 'maximum'],
  integer: [...COMMON, 'minimum', 'maximum'],
  boolean: COMMON,
  array: [...COMMON, 'minItems', 'maxItems', 'items'],
};
const FORMATS = ['email', 'uri', 'date', 'date-time'];
const UNSTATED = ['examples', 'x-mcp-header', 'uniqueItems'];

function withoutNull(schema: JsonSchema): JsonSchema {
  const { anyOf, ...rest } = schema as JsonSchema & { anyOf?: JsonSchema[] };
  const branches = anyOf?.filter(({ type }) => type !== 'null');
  const plain = branches?.length === 1 ? { ...branches[0], ...rest } : schema;
  const types = [plain.type].flat().filter((type) => type !== 'null');
  const members = (plain.enum as unknown[] | undefined)?.filter((member) => member !== null);
  if (!plain.type && members?.every((member) => typeof member === 'string')) types[0] = 'string';
  return {
    ...plain,
    type: types.length === 1 ? types[0] : undefined,
    enum: members,
    default: plain.default ?? undefined,
  };
}

const isTextList = (values: unknown): values is string[] =>
  Array.isArray(values) && values.every((value) => typeof value === 'string');

/** The items of a list in one of the two forms that MCP has for them, if they are a choice of strings. */
function toChoices(schema: JsonSchema = {}): JsonSchema | undefined {
  const items = withoutNull(schema);
  if (isTextList(items.enum)) return { type: 'string', enum: items.enum };
  const branches = (items.anyOf ?? items.oneOf) as JsonSchema[] | undefined;
  const anyOf = branches?.flatMap(({ title, ...branch }) => {
    const values = (branch.enum ?? [branch.const]) as unknown[];
    return values.map((value) => ({ const: value, title: (values.length === 1 && title) || value }));
  });
  return isTextList(anyOf?.map((choice) => choice.const)) ? { anyOf } : undefined;
}

const isOfType = (value: unknown, type: unknown): boolean =>
  type === 'array' ? isTextList(value) : typeof value === (type === 'integer' ? 'number' : type);

function toFormField(name: string, schema: JsonSchema): JsonSchema {
  const field = withoutNull(schema);
  const keywords = KEYWORDS[field.type as string];
  if (field.type === 'array') field.items = toChoices(field.items);
  if (!keywords || (field.type === 'array' && !field.items)) {
    throw new Error(
      `The field "${name}" cannot be shown in a form. Use strings, numbers, booleans, string enums and lists of enums; nothing nested.`,
    );
  }
  const fits = ([keyword, value]: [string, unknown]): boolean =>
    keywords.includes(keyword) &&
    (keyword !== 'format' || FORMATS.includes(value as string)) &&
    (keyword !== 'default' || isOfType(value, field.type));
  const stated = Object.entries(field).filter(([, value]) => value !== undefined);
  // A format says in one word what the pattern beside it says in a hundred characters.
  const unstated = field.format ? [...UNSTATED, 'pattern'] : UNSTATED;
  const rules = stated
    .filter((rule) => !fits(rule) && !unstated.includes(rule[0]))
    .map(([keyword, value]) => `${keyword}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const form: JsonSchema = Object.fromEntries(stated.filter(fits));
  if (rules.length > 0)
    form.description = [field.description, `(${rules.join('; ')})`].filter(Boolean).join(' ');
  return form;
}

/** Narrows a schema to what a form can show. Other rules go into the descriptions, and are enforced on the answer. */
export function toFormSchema({ properties = {}, required }: JsonSchema): JsonSchema {
  const fields = Object.entries(properties).map(
    ([name, schema]) => [name, toFormField(name, schema)] as const,
  );
  return {
    type: 'object',
    properties: Object.fromEntries(fields),
    required: required?.length ? required : undefined,
  };
}
