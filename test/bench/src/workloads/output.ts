import 'reflect-metadata';
import assert from 'node:assert/strict';
import { Injectable } from '@nestjs/common';
import * as peer from '@rekog/mcp-nest';
import { Exclude, Type } from 'class-transformer';
import { IsBoolean, IsDate, IsInt, IsNumber, IsString, ValidateNested } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { z } from 'zod';
import { textResult } from '../catalogue/tools.js';
import { modernRequest, readWhole, resultOf, send } from '../client.js';
import { floorOf } from '../servers/floor.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';

const tool = { name: 'export_customers', description: 'Export every customer' };

class Address {
  @IsString() street: string;
  @IsString() city: string;
  @IsString() postcode: string;
}

class Customer {
  @IsInt() id: number;
  @IsString() name: string;
  @IsString() email: string;
  @IsBoolean() active: boolean;
  @IsNumber() balance: number;
  @IsString({ each: true }) tags: string[];
  @IsDate() createdAt: Date;
  @ValidateNested() @Type(() => Address) address: Address;
  @Exclude() @IsString() passwordHash: string;
}

class CustomerExport {
  @ValidateNested({ each: true }) @Type(() => Customer) customers: Customer[];
}

const customers = Array.from({ length: 4000 }, (_, index) =>
  Object.assign(new Customer(), {
    id: 100_000 + index,
    name: `Customer ${index}`,
    email: `customer.${index}@example.com`,
    active: index % 7 > 0,
    balance: (index * 731) / 100,
    tags: ['retail', 'newsletter', 'priority'].slice(index % 3),
    createdAt: new Date(Date.UTC(2024, 0, 1, index)),
    address: Object.assign(new Address(), {
      street: `${index} Harbour Road`,
      city: ['Lisbon', 'Kraków', 'Rotterdam', 'Zürich'][index % 4],
      postcode: `${10_000 + index}`,
    }),
    passwordHash: `$argon2id$${'x'.repeat(60)}${index}`,
  }),
);

const outputSchema = z.object({
  customers: z.array(
    z.object({
      id: z.int(),
      name: z.string(),
      email: z.string(),
      active: z.boolean(),
      balance: z.number(),
      tags: z.array(z.string()),
      createdAt: z.preprocess((date: Date) => date.toISOString(), z.string()),
      address: z.object({ street: z.string(), city: z.string(), postcode: z.string() }),
    }),
  ),
});

const structured = (value: object) => ({ ...textResult(value), structuredContent: value });
const cutByZod = () => structured(outputSchema.parse({ customers }));
const cutByHand = () => ({
  customers: customers.map(({ id, name, email, active, balance, tags, createdAt, address }) => {
    return { id, name, email, active, balance, tags, createdAt: createdAt.toISOString(), address };
  }),
});

@Injectable()
class KitService {
  @Tool({ ...tool, output: CustomerExport })
  exportAll() {
    return { customers };
  }
}

@peer.McpController()
class PeerController {
  // Left to mcp-nest, the cut would reach structuredContent and not the text.
  @peer.Tool({ ...tool, outputSchema })
  exportAll() {
    return cutByZod();
  }
}

export default {
  description: 'a result of 1 MB, with `@Exclude` and an output DTO',
  ...compare({
    kit: { providers: [KitService] },
    mcpNest: { controllers: [PeerController] },
    sdk: { tools: { [tool.name]: { schema: z.strictObject({}), call: cutByZod } } },
    floor: floorOf(() => structured(cutByHand())),
  }),
  async verify(server) {
    const request = modernRequest('tools/call', { name: tool.name, arguments: {} });
    const result = resultOf(await send(server, request));
    assert.ok(!/passwordHash|argon2/.test(JSON.stringify(result)), 'sent the excluded field');
    const json = JSON.stringify(cutByHand());
    assert.ok(json.length >= 1e6, `the result has only ${json.length} characters`);
    for (const copy of [result.structuredContent, JSON.parse(result.content[0].text)])
      assert.deepEqual(copy, JSON.parse(json), 'wrong customers');
    return readWhole(server, request, 2 * json.length);
  },
} satisfies WorkloadDefinition;
