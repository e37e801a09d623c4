import {
  DefaultValuePipe,
  Injectable,
  ParseArrayPipe,
  ParseDatePipe,
  ParseEnumPipe,
  ParseIntPipe,
  ParseUUIDPipe,
} from '@nestjs/common';
import * as mapped from '@nestjs/mapped-types';
import * as swagger from '@nestjs/swagger';
import { Test } from '@nestjs/testing';
import { Exclude, Expose, plainToInstance, Transform, Type } from 'class-transformer';
import * as cv from 'class-validator';
import { Field } from '../../lib/schema/field.decorator.js';
import { compile, compiler, dtoWith, problemsOf } from './dto/compile.js';

class Line {
  @cv.IsString() sku: string;
  @cv.IsInt() @cv.Min(1) quantity = 1;
}

describe('optional fields and defaults', () => {
  class Query {
    @cv.IsOptional() @cv.IsString() text?: string;
    @Expose() @cv.IsInt() page = 1;
    @cv.IsNotEmpty() name: string = '';
    @Field({ nullable: true }) @cv.IsOptional() @cv.IsString() note?: string | null;
    @cv.IsInt() at = Date.now();
    undecorated?: string;
  }
  const { schema, properties, value, issues } = compile(Query);

  it('publishes them', () => {
    expect(schema.required).toEqual(['name']);
    expect(properties).toEqual({
      text: { type: 'string' },
      page: { type: 'integer', default: 1 },
      name: { type: 'string', minLength: 1 },
      note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      at: { type: 'integer' },
    });
  });

  it('keeps defaults, and takes null only where declared', () => {
    expect(value({ name: 'a', note: null })).toMatchObject({ page: 1, note: null });
    expect(issues({ name: 'a', text: null })).toEqual(['text: must be a string']);
  });

  it('holds a field to its rules only when its condition is true', () => {
    const card = [cv.ValidateIf((o) => o.byCard), cv.IsCreditCard()];
    const { issues, properties } = compile(dtoWith({ byCard: [cv.IsBoolean()], card }));
    expect(properties.card.description).toBe(
      'Required when byCard is true. When byCard is true, must be a credit card.',
    );
    expect(issues({ byCard: false, card: '' })).toEqual([]);
    expect(issues({ byCard: true })).toEqual(['card: must be a credit card']);
  });
});

describe('nesting', () => {
  class Order {
    @cv.ValidateNested({ each: true }) @Type(() => Line) lines: Line[];
    @cv.IsOptional() @cv.ValidateNested() gift?: Line;
    @cv.IsOptional() @cv.IsObject() @cv.ValidateNested({ each: true }) @Type(() => Line) byName?: Record<
      string,
      Line
    >;
    @cv.IsOptional() @cv.ValidateNested() @Type(() => Line) map?: Map<string, Line>;
    @cv.IsOptional() @cv.IsObject() extra?: object;
  }
  const { value, issues } = compile(Order);

  it('builds instances', () => {
    const line = { sku: 'a' };
    const order = value({ lines: [line], gift: line, byName: { a: line }, map: { a: line } });
    const built = Object.assign(new Line(), line);
    expect([order.lines[0], order.gift, order.byName.a, order.map.get('a')]).toStrictEqual(
      Array(4).fill(built),
    );
  });

  it('gives each fault its path', () => {
    expect(
      issues({ lines: [{ sku: 'a', quantity: 0 }, [{ sku: 'a' }], { sku: 'a', skew: 1 }], gift: [] }),
    ).toEqual([
      'lines[0].quantity: must be at least 1',
      'lines[1]: must be an object',
      'lines[2].skew: unknown key "skew"; the nearest valid key is "sku"',
      'gift: must be an object',
    ]);
    expect(issues({})).toEqual(['lines: is required, and must be an array']);
  });

  it('stops at the limit of issues', () => {
    expect(issues({ lines: Array(10_000).fill({}) })).toHaveLength(20);
  });

  it('refuses special keys', () => {
    expect(
      issues(JSON.parse('{"lines":[],"extra":{"a":{"__proto__":{},"constructor":1}},"__proto__":1}')),
    ).toEqual([
      expect.stringMatching(/^extra.a.__proto__: is a reserved key/),
      expect.stringMatching(/^extra.a.constructor: is a reserved key/),
      expect.stringMatching(/^__proto__: unknown key/),
    ]);
  });

  it('puts only recursive classes in $defs, each under its own name', () => {
    const recursive = () => {
      const node = dtoWith({ next: [cv.IsOptional(), cv.ValidateNested(), Type(() => node)] });
      return [cv.IsOptional(), cv.ValidateNested(), Type(() => node)];
    };
    const { schema, issues } = compile(dtoWith({ a: recursive(), b: recursive() }));
    expect(schema.properties).toEqual({
      a: { $ref: '#/$defs/Generated' },
      b: { $ref: '#/$defs/Generated2' },
    });
    expect(schema.$defs.Generated2.properties.next).toEqual({ $ref: '#/$defs/Generated2' });
    const deep = Array.from({ length: 5000 }).reduce((next) => ({ next }), {});
    expect(issues({ a: deep })).toEqual([expect.stringContaining('more than 256 levels')]);
  });

  it.each([true, false])('picks a subtype by its tag (kept: %s)', (keepDiscriminatorProperty) => {
    const [Card, Bank] = [dtoWith({ number: [cv.IsString()] }), dtoWith({ iban: [cv.IsString()] })];
    const subTypes = [
      { name: 'card', value: Card },
      { name: 'bank', value: Bank },
    ];
    const typed = Type(() => Object, {
      discriminator: { property: 'kind', subTypes },
      keepDiscriminatorProperty,
    });
    const { value, issues, properties } = compile(dtoWith({ pay: [cv.ValidateNested(), typed] }));
    expect(properties.pay.anyOf[1]).toMatchObject({
      properties: { kind: { enum: ['bank'] } },
      required: ['kind', 'iban'],
    });
    const { pay } = value({ pay: Object.freeze({ kind: 'bank', iban: 'x' }) });
    expect(pay).toBeInstanceOf(Bank);
    expect(pay.kind).toBe(keepDiscriminatorProperty ? 'bank' : undefined);
    expect(issues({ pay: { kind: 'cash' } })).toEqual(['pay.kind: must be one of "card", "bank"']);
  });
});

describe('conversion', () => {
  it('makes dates with or without @Type, from ISO text only', () => {
    for (const extra of [[], [Type(() => Date)], [Transform(({ value }) => new Date(value))]]) {
      const { value, issues, properties } = compile(dtoWith({ at: [cv.IsDate(), ...extra] }));
      expect(properties.at).toEqual({ type: 'string', format: 'date-time' });
      expect(value({ at: '2030-01-02T03:00:00+01:00' }).at).toEqual(new Date('2030-01-02T02:00:00Z'));
      for (const at of [0, true, '1', '2030-02-30', '2030-01-02T03:00'])
        expect(issues({ at })).toHaveLength(1);
    }
  });

  it('serves a DTO written for a query string', () => {
    class Search {
      @Type(() => Number) @cv.IsInt() @cv.Min(1) page: number;
      @Type(() => Boolean) @cv.IsBoolean() all: boolean;
      @Transform(({ value }) => value === 'true') @cv.IsBoolean() paid: boolean;
      @Transform(({ value }) => value.split(',')) @cv.IsString({ each: true }) tags: string[];
    }
    const { value, issues } = compile(Search);
    const args = { page: 2, all: false, paid: true, tags: 'a,b' };
    expect(value(args)).toEqual({ ...args, tags: ['a', 'b'] });
    expect(issues({ ...args, page: '', all: 'false' })).toEqual([
      'page: must be an integer',
      'all: must be true or false',
    ]);
  });

  it('says how to write what a transform parses from text', () => {
    const parsed = [Transform(({ value }) => JSON.parse(value)), cv.IsObject()];
    const split = [Transform(({ value }) => value.split(',')), cv.IsString({ each: true })];
    const { properties, value } = compile(dtoWith({ parsed, split }));
    expect(properties.parsed).toEqual({
      type: 'string',
      description: expect.stringMatching(/^A JSON object/),
    });
    expect(properties.split).toEqual({ type: 'string', description: 'Values separated by commas.' });
    expect(value({ parsed: '{"a":1}', split: 'a' })).toEqual({ parsed: { a: 1 }, split: ['a'] });
  });

  it('validates what a setter keeps', () => {
    class Named {
      kept: string;
      @cv.IsNotEmpty() get name(): string {
        return this.kept;
      }
      set name(value: string) {
        this.kept = value.trim();
      }
    }
    expect(compile(Named).issues({ name: ' ' })).toEqual(['name: should not be empty']);
  });

  it('transforms once, and validates the result', () => {
    const toCents = jest.fn(({ value }) => value * 100);
    const Price = dtoWith({ cents: [Transform(toCents), cv.IsNumber(), cv.Max(500)] });
    for (const build of [
      [Type(() => Price), Transform(({ value }) => value)],
      [Field({ type: Price }), Transform(({ value }) => plainToInstance(Price, value))],
    ]) {
      const { value, issues } = compile(dtoWith({ price: [cv.ValidateNested(), ...build] }));
      toCents.mockClear();
      expect(value({ price: { cents: 2 } }).price.cents).toBe(200);
      expect(toCents).toHaveBeenCalledTimes(1);
      expect(issues({ price: { cents: 6 } })).toEqual(['price.cents: must not be greater than 500']);
    }
  });

  it('reports a transform that throws, without its detail', () => {
    const { issues } = compile(
      dtoWith({ x: [Field({ type: String }), Transform(({ value }) => JSON.parse(value)), cv.IsObject()] }),
    );
    expect(issues({ x: '{' })).toEqual(['x: could not be converted; check its format']);
  });

  it('follows @Expose and @Exclude, and runs the rules of getters', () => {
    class Range {
      @Expose({ name: 'start_at' }) @cv.IsInt() start: number;
      @Exclude() @cv.IsString() role = 'user';
      @swagger.ApiProperty() isAdmin: boolean;
      @cv.Equals(true, { message: 'start must be even' }) get isEven() {
        return this.start % 2 === 0;
      }
    }
    const { properties, value, issues } = compile(Range);
    expect(Object.keys(properties)).toEqual(['start_at']);
    expect(value({ start_at: 2 })).toEqual({ start: 2, role: 'user' });
    expect(issues({ start_at: 1 })).toEqual(['isEven: start must be even']);
    expect(issues({ start_at: 2, role: 'admin', isAdmin: true })).toHaveLength(2);
  });
});

describe('derived classes', () => {
  class User {
    @Field({ description: 'Full name' }) @cv.IsOptional() @cv.MinLength(2) name: string;
    @swagger.ApiProperty({ description: 'Years', example: 30 }) @cv.Min(1) age: number;
    @cv.IsBoolean() active = true;
  }

  it("replaces a parent's rules as class-validator does", () => {
    class Child extends User {}
    cv.MaxLength(3)(Child.prototype, 'name');
    const { properties, schema } = compile(Child);
    expect(properties.name).toEqual({ type: 'string', maxLength: 3, description: 'Full name' });
    expect(properties.age).toEqual({ type: 'number', minimum: 1, description: 'Years', examples: [30] });
    expect(schema.required).toEqual(['age']);
  });

  it.each<any>([mapped, swagger])(
    'reads mapped types (package %#)',
    ({ PartialType, OmitType, PickType, IntersectionType }) => {
      for (const options of [{}, { skipNullProperties: false }]) {
        const { schema, value } = compile(class extends PartialType(User, options) {});
        expect(schema.required).toBeUndefined();
        expect(schema.properties).toMatchObject({ name: { description: 'Full name' }, age: { minimum: 1 } });
        expect(value({})).toEqual({ active: true });
      }
      const joined = IntersectionType(OmitType(User, ['age']), PickType(Line, ['sku']));
      expect(Object.keys(compile(joined).properties).sort()).toEqual(['active', 'name', 'sku']);
    },
  );

  it('takes words and types from the swagger plugin, and not its limits', () => {
    const dto = Object.assign(dtoWith({ tags: [cv.IsArray()] }), {
      _OPENAPI_METADATA_FACTORY: () => ({
        tags: { required: false, type: () => [String], description: 'Labels', minItems: 9 },
      }),
    });
    expect(compile(dto).schema).toMatchObject({ required: ['tags'] });
    expect(compile(dto).properties.tags).toEqual({
      type: 'array',
      items: { type: 'string' },
      description: 'Labels',
    });
  });

  it('selects rules by group', () => {
    const dto = dtoWith({
      id: [cv.IsInt({ groups: ['update'] })],
      name: [cv.IsString()],
      tag: [cv.IsString({ always: true })],
    });
    const keys = (rules) => Object.keys(compile(dto, rules).properties);
    expect(keys({})).toEqual(['id', 'name', 'tag']);
    expect(keys({ groups: ['update'] })).toEqual(['id', 'tag']);
    expect(keys({ strictGroups: true })).toEqual(['name', 'tag']);
  });
});

describe('args', () => {
  const arg = (name, reflectedType, pipes: any[] = [], options = {}) => ({
    name,
    reflectedType,
    pipes,
    options,
  });

  it('joins DTOs and args in one object', () => {
    const args = [
      arg('id', String, [ParseUUIDPipe], { header: 'Id' }),
      arg('page', Number, [new DefaultValuePipe(1), ParseIntPipe]),
      arg('sort', Object, [new ParseEnumPipe({ Up: 'asc' }, { optional: true })]),
      arg('ids', Array, [new ParseArrayPipe({ items: Number })]),
      arg('from', Date, [new ParseDatePipe()]),
      arg('to', Date),
      arg('gift', Line, [], { optional: true }),
    ];
    const { jsonSchema, check } = compiler().input({ dtos: [Line], args });
    expect(jsonSchema.required).toEqual(['sku', 'id', 'ids', 'from', 'to']);
    expect(jsonSchema.properties).toMatchObject({
      id: { type: 'string', format: 'uuid', 'x-mcp-header': 'Id' },
      page: { type: 'integer', default: 1 },
      sort: { type: 'string', enum: ['asc'] },
      ids: { type: 'array', items: { type: 'number' } },
      gift: { type: 'object' },
    });
    const day = '2030-01-01';
    const sent = { sku: 'a', id: 'x', ids: [1], from: day, to: day };
    expect(check(sent)).toEqual({
      value: [{ sku: 'a', quantity: 1 }, 'x', undefined, undefined, [1], day, new Date(day), undefined],
    });
    expect(check({ ...sent, pag: 1 })).toEqual({
      issues: [{ path: 'pag', message: expect.stringContaining('"page"') }],
    });
  });

  it('takes no input at all', () => {
    const { jsonSchema, check } = compiler().input({ dtos: [], args: [] });
    expect(jsonSchema).toEqual({ type: 'object', properties: {}, additionalProperties: false });
    expect(check({})).toEqual({ value: [] });
    expect(check({ a: 1 })).toHaveProperty('issues');
  });

  it('enforces a JSON Schema given as a type', () => {
    const type = { type: 'object', properties: { a: { type: 'integer' } } };
    const { check } = compiler().input({ dtos: [], args: [arg('x', Object, [], { type })] });
    expect(check({ x: { a: 'b' } })).toEqual({ issues: [{ path: 'x.a', message: 'must be integer' }] });
  });

  it('reports every problem at once', () => {
    class Broken {
      @cv.ValidateNested({ each: true }) items: object[];
      @cv.ValidateNested({ each: true }) @Type(() => Line) record: Record<string, Line>;
      @Type(() => Date) @cv.IsDateString() at: string;
      @Field({ nullable: true }) @cv.IsString() note: string;
      @Exclude() @cv.IsString() secret: string;
      @cv.Min(2) @cv.Max(1) sku: number;
    }
    const args = [arg('sku', Object), arg('line', Line, [{ transform: () => new Line() }])];
    expect(problemsOf(() => compiler().input({ dtos: [Broken], args }))).toEqual(
      [
        /^Broken.items: .* Add @Type/,
        /^Broken.record: may be a list or a record/,
        /^Broken.at: no value can pass/,
        /^Broken.note: .* Add @IsOptional/,
        /^Broken.secret: .* always fails/,
        /^Broken.sku: .* minimum 2 is above maximum 1/,
        /^@Arg\('sku'\): has no usable type/,
        /^@Arg\('line'\): has no usable type/,
        /^@Arg\('sku'\): "sku" is also claimed by Broken.sku/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });
});

it("takes a constraint from Nest's container", async () => {
  @Injectable()
  class Names {
    taken = ['ada'];
  }
  @cv.ValidatorConstraint({ name: 'isFree', async: true })
  @Injectable()
  class IsFree {
    constructor(private readonly names: Names) {}
    validate = async (name) => !this.names.taken.includes(name);
  }
  const { check } = compile(dtoWith({ name: [cv.IsString(), cv.Validate(IsFree)] }));
  cv.useContainer(await Test.createTestingModule({ providers: [Names, IsFree] }).compile(), {
    fallbackOnErrors: true,
  });
  expect(await check({ name: 'ada' })).toEqual({
    issues: [{ path: 'name', message: 'must pass the rule isFree' }],
  });
  expect(await check({ name: 'bob' })).toEqual({ value: [{ name: 'bob' }] });
});
