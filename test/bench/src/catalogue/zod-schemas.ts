import { z } from 'zod';
import { skuPattern, statuses, tools } from './tools.js';

const search = () =>
  z.strictObject({
    text: z.string().min(1).max(100),
    status: z.enum(statuses),
    limit: z.int().min(1).max(100),
    minTotal: z.number().min(0),
    archived: z.boolean().optional(),
  });

const order = () =>
  z.strictObject({
    customer: z.string().min(1).max(100),
    lines: z
      .array(
        z.strictObject({
          sku: z.string().regex(skuPattern),
          quantity: z.int().min(1).max(1000),
          price: z.number().min(0),
        }),
      )
      .min(1),
  });

/** The tools with the rules of dtos.ts as zod schemas, built once at boot. */
export const zodTools = tools.map((tool) => ({ ...tool, schema: { search, order }[tool.input]() }));
