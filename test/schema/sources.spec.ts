import { z } from 'zod';
import { headerParams } from '../../lib/schema/header-params.js';
import { describeIssues } from '../../lib/schema/issues.js';
import { input, object } from './support.js';

const string = { type: 'string' };
const problems = async (schema, args) => describeIssues((await schema.check(args)).issues ?? []);
const id = { name: 'id', reflectedType: String, options: {}, pipes: [] };

describe('raw JSON Schema', () => {
  it('is published untouched, and compiled once for equal literals', () => {
    const literal = () =>
      object({ a: { const: 1, format: 'uri' } }, { $schema: 'https://json-schema.org/draft/2020-12/schema' });
    expect(input(literal()).jsonSchema).toEqual(literal());
    expect(input(literal())).toBe(input(literal()));
  });

  it('sees an edit to a literal that it has compiled', async () => {
    const schema = object({ a: { enum: ['x'] } });
    input(schema);
    schema.properties.a.enum.push('y');
    expect(await problems(input(schema), { a: 'y' })).toBe('');
  });

  it('does not take what every object inherits for an argument', async () => {
    expect(await problems(input(object({ constructor: string })), {})).toBe('');
    expect(await problems(input(object({}, { required: ['valueOf'] })), {})).toContain(
      'valueOf: is required',
    );
  });

  it('applies defaults to a copy, and treats formats as hints', () => {
    const args = { mail: 'no', inner: {} };
    const schema = input(
      object({ mail: { ...string, format: 'email' }, inner: object({ n: { default: 3 } }) }),
    );
    expect(schema.check(args)).toEqual({ value: [{ mail: 'no', inner: { n: 3 } }] });
    expect(args.inner).toEqual({});
  });

  it('names each path and what is accepted', async () => {
    const line = object(
      { status: { enum: ['a', 'b'] } },
      { required: ['status'], additionalProperties: false },
    );
    const schema = input(object({ lines: { type: 'array', items: line } }));
    expect((await problems(schema, { lines: [{ status: 'c' }, { stauts: 'a' }] })).split('\n')).toEqual([
      'lines[0].status: must be one of "a", "b"',
      'lines[1].status: is required',
      'lines[1].stauts: unknown key "stauts"; the nearest valid key is "status"',
    ]);
    expect(schema.check({ lines: Array(100).fill(1) })).toHaveProperty('issues.length', 20);
    expect(schema.check({ lines: Array(100_000).fill(1) })).toHaveProperty('issues.length', 1);
  });

  it('reads draft-07 where $schema says so', async () => {
    const pair = { type: 'array', items: [string, { type: 'integer' }] };
    const schema = input(object({ pair }, { $schema: 'http://json-schema.org/draft-07/schema#' }));
    expect(schema.repair({ pair: ['1', '2'] })).toEqual({ pair: ['1', 2] });
    expect(await problems(schema, { pair: ['1', true] })).toBe('pair[1]: must be integer');
  });

  it('keeps schemas with the same $id apart', async () => {
    const make = (type) =>
      input(object({ a: { $ref: 'a' } }, { $id: 'https://example.com/x', $defs: { a: { $id: 'a', type } } }));
    const [text, number] = [make('string'), make('number')];
    expect(await problems(text, text.repair({ a: '1' }))).toBe('');
    expect(number.repair({ a: '1' })).toEqual({ a: 1 });
    expect(await problems(number, { a: '1' })).toBe('a: must be number');
  });

  it.each([
    [[1, '1', [1], '[1]', null, 'null', { a: 1 }, { a: '1' }, [1, 2], [2, 1]], true],
    [JSON.parse('[{ "__proto__": 1 }, { "__proto__": 2 }]'), true],
    [JSON.parse('[{ "valueOf": 1 }, { "valueOf": 1 }]'), false],
    [
      JSON.parse('[{ "a": 1, "b": [{ "c": 2, "d": 3 }] }, 0, { "b": [{ "d": 3, "c": 2.0 }], "a": 1 }]'),
      false,
    ],
    [['a', 'b', 'a'], false],
    [[0, -0], false],
  ])('compares unique items by value (%#)', async (list, isUnique) => {
    const schema = input(object({ set: { uniqueItems: true }, bag: { uniqueItems: false } }));
    const expected = isUnique ? '' : 'set: must not have duplicate items';
    expect(await problems(schema, { set: list, bag: list })).toBe(expected);
  });

  it('takes cents as multiples of 0.01', async () => {
    const schema = input(object({ price: { type: 'number', multipleOf: 0.01 } }));
    for (const price of [19.99, 0.07, 123456789.12]) expect(await problems(schema, { price })).toBe('');
    expect(await problems(schema, { price: 19.991 })).toBe('price: must be a multiple of 0.01');
  });

  it.each([
    [object({}, { $schema: 'http://json-schema.org/draft-04/schema#' }), /dialect .*draft-04/],
    [object({ a: { type: 'text' }, b: { minimum: 'x' } }), /properties\/a\/type[^]*properties\/b\/minimum/],
    [object({ a: { $ref: '#/$defs/missing' } }), /resolve reference #\/\$defs\/missing/],
    [object({ a: { pattern: '(' } }), /cannot be compiled/],
    [object({ a: { items: { anyOf: [{ pattern: '(' }] } } }), /cannot be compiled/],
    [object({}, { patternProperties: { '(': string } }), /cannot be compiled/],
    [object({ a: { enum: [] } }), /enum must have non-empty array/],
    [object({ a: { nullable: true } }), /"nullable" cannot be used without "type"/],
    [object({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { $ref: '#/$defs/a' } } }), /cannot be compiled/],
    [object({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { enum: [] } } }), /cannot be compiled/],
    [
      object(
        { a: { $ref: '#/$defs/a' } },
        { $schema: 'http://json-schema.org/draft-07/schema#', $defs: { a: { type: 'text' } } },
      ),
      /cannot be compiled/,
    ],
    [object({}, { $async: true }), /\$async/],
    [string, /must have type "object"/],
    [{ id: z.string() }, /"id" holds a class or a library's schema/],
    [undefined, /circular import/],
  ])('stops the boot for a bad schema (%#)', (schema, message) => {
    expect(() => input(schema)).toThrow(message);
  });
});

describe('Standard Schema', () => {
  const line = z.object({ sku: z.string(), count: z.number().default(1) }).meta({ id: 'Line' });
  const order = z.object({ kind: z.literal('order'), site: z.url().optional(), lines: z.array(line) });

  it('is published in the shape that hosts accept', () => {
    const closed = (properties, required) => object(properties, { required, additionalProperties: false });
    expect(input(order).jsonSchema).toEqual(
      closed(
        {
          kind: { type: 'string', enum: ['order'] },
          site: string,
          lines: {
            type: 'array',
            items: closed({ sku: string, count: { type: 'number', default: 1 } }, ['sku']),
          },
        },
        ['kind', 'lines'],
      ),
    );
  });

  it("yields the library's value, also for a class that carries the schema", () => {
    class OrderDto {
      static schema = order;
    }
    expect(input(OrderDto).check({ kind: 'order', lines: [{ sku: 'a' }] })).toEqual({
      value: [{ kind: 'order', lines: [{ sku: 'a', count: 1 }] }],
    });
  });

  it('reports a misspelt key once, and keeps keys that are expressly allowed', async () => {
    expect(await problems(input(order), { kind: 'order', lines: [{ sku: 'a', cuont: 2 }] })).toBe(
      'lines[0].cuont: unknown key "cuont"; the nearest valid key is "count"',
    );
    expect(await problems(input(z.strictObject({ a: z.string().optional() })), { b: 1 })).not.toContain('\n');
    expect(input(z.looseObject({})).check({ b: 1 })).toEqual({ value: [{ b: 1 }] });
  });

  it('awaits asynchronous rules', async () => {
    const schema = input(z.object({ a: z.string().refine(async (a) => a === 'ok', 'is taken') }));
    expect(await problems(schema, { a: 'no' })).toBe('a: is taken');
  });

  it('handles recursion and intersections', async () => {
    const node: any = z.object({ n: z.number(), children: z.lazy(() => z.array(node)).optional() });
    const schema = input(z.intersection(z.object({ tree: node }), z.object({ b: z.number() })));
    const args = schema.repair({ b: '1', tree: { n: 1, children: [{ n: '2' }] } });
    expect(schema.check(args)).toEqual({ value: [{ b: 1, tree: { n: 1, children: [{ n: 2 }] } }] });
    expect(await problems(schema, { ...args, c: 1 })).toMatch(/^c: unknown key/);
  });

  it('publishes a root union as one object', async () => {
    const card = z.object({ by: z.literal('card'), last4: z.string() });
    const schema = input(
      z.discriminatedUnion('by', [card, z.object({ by: z.literal('cash'), tip: z.number() })]),
    );
    expect(schema.jsonSchema).toMatchObject({
      type: 'object',
      required: ['by'],
      description: 'Send one of: { by: "card", last4 } or { by: "cash", tip }.',
    });
    expect(schema.jsonSchema).not.toHaveProperty('oneOf');
    expect(await problems(schema, { by: 'card', last4: '1', tip: 1 })).toMatch(/^tip: unknown key/);
  });

  it.each([
    [
      { '~standard': { version: 1, vendor: 'old', validate: (value) => ({ value }) } },
      /old schema cannot describe itself/,
    ],
    [z.object({ at: z.date() }), /Date cannot be represented/],
    [z.string(), /must have type "object"/],
  ])('stops the boot for a bad schema (%#)', (schema, message) => {
    expect(() => input(schema)).toThrow(message);
  });
});

describe.each([
  ['zod', z.object({ n: z.number() })],
  ['raw', object({ n: { type: 'number' } }, { required: ['n'], additionalProperties: false })],
])('a %s schema with @Arg', (_, source) => {
  it('gives one flat object', async () => {
    const schema = input(source, { args: [id] });
    expect(schema.jsonSchema).toMatchObject({
      properties: { id: string, n: { type: 'number' } },
      required: ['id', 'n'],
    });
    expect(await schema.check(schema.repair({ id: 'a', n: '1' }))).toEqual({ value: [{ n: 1 }, 'a'] });
    expect(await problems(schema, { idd: 'a', n: 1 })).toMatch(/nearest valid key is "id"\nid: /);
  });

  it('refuses a name that is used twice', () => {
    expect(() => input(source, { args: [{ ...id, name: 'n' }] })).toThrow(/"n" is in the properties of both/);
  });
});

describe('x-mcp-header', () => {
  const header = (name, type: unknown = 'string') => ({ type, 'x-mcp-header': name });

  it('is found through nested properties, and not in data', () => {
    const schema = object({
      a: header('A'),
      b: object({ c: header('C', 'integer') }, { default: header('D') }),
    });
    expect(headerParams(schema)).toEqual([
      { header: 'A', path: ['a'] },
      { header: 'C', path: ['b', 'c'] },
    ]);
  });

  it.each([
    [{ a: header('') }, /not a header name/],
    [{ a: header('A\n') }, /not a header name/],
    [{ a: header('A', 'number') }, /needs a string, integer or boolean/],
    [{ a: header('A', ['string', 'null']) }, /not nullable/],
    [{ a: header('A'), b: header('a') }, /b: .* already used by a/],
    [{ a: { type: 'array', items: object({ b: header('B') }) } }, /properties alone/],
    [{ a: { anyOf: [header('A')] } }, /properties alone/],
  ])('refuses %j', (properties, message) => {
    expect(() => headerParams(object(properties))).toThrow(message);
  });
});
