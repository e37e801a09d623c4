import 'reflect-metadata';
import { Exclude, Transform, Type } from 'class-transformer';
import {
  ArrayUnique,
  IsArray,
  IsInt,
  IsNumber,
  IsString,
  Validate,
  ValidateBy,
  ValidateNested,
  ValidatorConstraint,
} from 'class-validator';
import type { ToolOptions } from 'nest-mcp-kit';
import { createDto } from '../catalogue/dtos.js';
import { statuses, tools } from '../catalogue/tools.js';

interface ToolParts {
  Dto?: new () => object;
  options?: ToolOptions;
  run(input: any): unknown;
}

const runOf = (input: string) => tools.find((tool) => tool.input === input).run;
const [search, placeOrder] = [runOf('search'), runOf('order')];

/** The search's rules, written as a constraint class, an inline rule and a transform. */
export function createRuledDto() {
  @ValidatorConstraint()
  class KnownStatus {
    validate(value: any) {
      return statuses.includes(value);
    }
  }
  const isPageSize = (value: number) => value >= 1 && value <= 100;

  class RuledDto {
    @Transform(({ value }) => value.trim()) @IsString() text: string;
    @IsString() @Validate(KnownStatus) status: string;
    @IsInt() @ValidateBy({ name: 'isPageSize', validator: { validate: isPageSize } }) limit: number;
  }
  return RuledDto;
}

function createBatchDto() {
  const RuledDto = createRuledDto();
  class BatchDto {
    @IsArray()
    @ArrayUnique(({ text }) => text)
    @ValidateNested({ each: true })
    @Type(() => RuledDto)
    searches: object[];
  }
  return BatchDto;
}

function createReportDto() {
  class RowDto {
    @IsString() sku: string;
    @IsNumber() price: number;
    @Exclude() cost: number;
  }
  class ReportDto {
    @IsArray() @ValidateNested({ each: true }) @Type(() => RowDto) rows: RowDto[];
  }
  return ReportDto;
}

function createCountDto() {
  class CountDto {
    @IsInt() count: number;
  }
  return CountDto;
}

// The description makes each schema a new one, since equal ones are compiled once.
const rawSchema = (index: number) => ({
  type: 'object',
  description: `A search of region ${index}`,
  properties: {
    text: { type: 'string', minLength: 1, maxLength: 100 },
    status: { type: 'string', enum: statuses },
    limit: { type: 'integer', minimum: 1, maximum: 100 },
    minTotal: { type: 'number', minimum: 0 },
    archived: { type: 'boolean' },
  },
  required: ['text', 'status', 'limit'],
  additionalProperties: false,
});

const rawBatchSchema = {
  type: 'object',
  properties: { searches: { type: 'array', uniqueItems: true, items: rawSchema(0) } },
};

export const rowsOf = (length: number) =>
  Array.from({ length }, (_, index) => ({ sku: `SKU-${index}`, price: 2.5, cost: 1 }));

const countSearches = ({ searches }) => ({ searches: searches.length });
const report = ({ count }) => ({ rows: rowsOf(count) });

/** Each call makes a tool with classes or a schema of its own. */
export const kinds = {
  search: () => ({ Dto: createDto.search(), run: search }),
  ruled: () => ({ Dto: createRuledDto(), run: search }),
  raw: (index) => ({ options: { input: rawSchema(index) }, run: search }),
  order: () => ({ Dto: createDto.order(), run: placeOrder }),
  batch: () => ({ Dto: createBatchDto(), run: countSearches }),
  rawBatch: () => ({ options: { input: rawBatchSchema }, run: countSearches }),
  rows: () => ({ Dto: createCountDto(), run: report }),
  report: () => ({ Dto: createCountDto(), options: { output: createReportDto() }, run: report }),
} satisfies Record<string, (index: number) => ToolParts>;

export type Kind = keyof typeof kinds;
