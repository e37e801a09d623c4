import { Injectable, UseGuards } from '@nestjs/common';
import { Transform, Type } from 'class-transformer';
import * as v from 'class-validator';
import { Arg, Resource, Tool } from 'nest-mcp-kit';
import { Task } from 'nest-mcp-kit/tasks';
import { z } from 'zod';

const COLUMNS = ['name', 'street', 'city', 'zip', 'country', 'phone', 'note', 'unit'];

class Row {}
for (const column of COLUMNS) v.IsString()(Row.prototype, column);

class Line {
  @v.IsInt() n: number;
}

class Tree {
  @v.IsOptional() @v.ValidateNested({ each: true }) @Type(() => Tree) children?: Tree[];
  @v.IsOptional() @v.ArrayUnique() @v.IsNumber({}, { each: true }) ids?: number[];
}

const IsEven = (validate: (n: number) => unknown) =>
  v.ValidateBy({ name: 'isEven', validator: { validate: validate as never } }, { each: true });

class Batch {
  @v.IsOptional() @v.ValidateNested({ each: true }) @Type(() => Row) rows?: Row[];
  @v.IsOptional() @v.ValidateNested({ each: true }) @Type(() => Line) lines?: Line[];
  @v.IsOptional() @v.ValidateNested() @Type(() => Tree) tree?: Tree;
  @v.IsOptional() @v.ArrayUnique() @v.IsNumber({}, { each: true }) ids?: number[];
  @v.IsOptional() @v.ArrayUnique() @v.IsString({ each: true }) tags?: string[];
  @v.IsOptional() @v.IsInt({ each: true }) @IsEven((n) => n % 2 === 0) even?: number[];
  @v.IsOptional() @v.IsInt({ each: true }) @IsEven(async (n) => n % 2 === 0) later?: number[];
  @v.IsOptional() @v.IsEmail({}, { each: true }) emails?: string[];
  @v.IsOptional() @v.IsUrl({}, { each: true }) urls?: string[];
  @v.IsOptional() @v.IsObject() free?: object;
  @v.IsOptional() @v.Matches(/^[a-z]+(-[a-z]+)*$/) slug?: string;
  @v.IsOptional() @v.IsString() @Transform(({ value }) => value.trim()) @v.MaxLength(100) short?: string;
}

const ZodTree = z.object({
  get children() {
    return z.array(ZodTree).optional();
  },
  ids: z.array(z.number()).optional(),
});

const ZodBatch = z
  .object({
    rows: z.array(z.object(Object.fromEntries(COLUMNS.map((column) => [column, z.string()])))),
    lines: z.array(z.union([z.object({ n: z.int() }), z.object({ sku: z.string() })])),
    tree: ZodTree,
    ids: z.array(z.number()),
    tags: z.array(z.string()),
    even: z.array(z.int().refine((n) => n % 2 === 0)),
    emails: z.array(z.email()),
    urls: z.array(z.url()),
    free: z.record(z.string(), z.unknown()),
    slug: z.string().regex(/^[a-z]+(-[a-z]+)*$/),
    short: z.string().max(100),
  })
  .partial();

const closed = (properties: object, required: string[] = []) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const set = (items: object) => ({ type: 'array', uniqueItems: true, items });

const RAW_BATCH = {
  ...closed({
    rows: set(closed(Object.fromEntries(COLUMNS.map((column) => [column, { type: 'string' }])), COLUMNS)),
    lines: set(closed({ n: { type: 'integer' } }, ['n'])),
    tree: { $ref: '#/$defs/tree' },
    ids: set({ type: 'number' }),
    tags: set({ type: 'string' }),
    free: { type: 'object' },
    slug: { type: 'string', pattern: '^[a-z]+(-[a-z]+)*$' },
    short: { type: 'string', maxLength: 100, default: '' },
  }),
  $defs: { tree: closed({ children: set({ $ref: '#/$defs/tree' }), ids: set({ type: 'number' }) }) },
};

/** The same bulk arguments in each kind of schema. The guard has them mirrored into its request. */
@Injectable()
@UseGuards({ canActivate: () => true })
export class Imports {
  @Tool({ name: 'dto' })
  dto(_batch: Batch) {
    return 'taken';
  }

  @Tool({ name: 'zod', input: ZodBatch })
  zod(_batch: object) {
    return 'taken';
  }

  @Tool({ name: 'raw', input: RAW_BATCH })
  raw(_batch: object) {
    return 'taken';
  }

  @Tool({ name: 'confirmed', confirm: true })
  confirmed(_batch: Batch) {
    return 'taken';
  }

  @Task()
  @Tool({ name: 'queued' })
  queued(_batch: Batch) {
    return 'taken';
  }

  @Resource('files://{a}-{b}.{c}/{+path}/raw{?q}')
  file(
    @Arg('a') a: string,
    @Arg('b') _b: string,
    @Arg('c') _c: string,
    @Arg('path') _path: string,
    @Arg('q') _q: string,
  ) {
    return a;
  }
}
