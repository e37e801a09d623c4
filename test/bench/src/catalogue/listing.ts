import { skuPattern, statuses, tools } from './tools.js';

const object = (properties: object, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const text = { type: 'string', minLength: 1, maxLength: 100 };
const amount = { type: 'number', minimum: 0 };
const count = (maximum: number) => ({ type: 'integer', minimum: 1, maximum });

const line = object({
  sku: { type: 'string', pattern: skuPattern.source },
  quantity: count(1000),
  price: amount,
});
const schemas = {
  search: object(
    {
      text,
      status: { type: 'string', enum: statuses },
      limit: count(100),
      minTotal: amount,
      archived: { type: 'boolean' },
    },
    ['text', 'status', 'limit', 'minTotal'],
  ),
  order: object({ customer: text, lines: { type: 'array', minItems: 1, items: line } }),
};

/** What `tools/list` must say on every server. */
export const listing = tools.map(({ name, description, input }) => ({
  name,
  description,
  inputSchema: schemas[input],
}));
