import { compiler, input, object } from './support.js';

const integer = { type: 'integer' };
const string = { type: 'string' };
const list = (items) => ({ type: 'array', items });
const repaired = (schema, value, spec = {}) => input(object({ x: schema }), spec).repair({ x: value }).x;

describe('repairs', () => {
  it.each([
    [integer, '5', 5],
    [{ type: 'number' }, '19.90', 19.9],
    [{ type: 'boolean' }, 'false', false],
    [{ enum: ['auto', 1] }, '1', 1],
    [{ type: ['integer', 'null'] }, 'null', null],
    [list(object({ n: integer })), '[{"n":"2"}]', [{ n: 2 }]],
    [{ allOf: [object({ a: integer }), object({ b: integer })] }, { a: '1', b: '2' }, { a: 1, b: 2 }],
    [{ type: 'array', prefixItems: [string], items: integer }, ['1', '2'], ['1', 2]],
    [{ type: 'object', additionalProperties: integer }, { a: '1' }, { a: 1 }],
    [
      { type: 'object', patternProperties: { '^n': integer } },
      { n: '1', s: '1' },
      { n: 1, s: '1' },
    ],
    [{ $ref: '#' }, { x: '{"x":null}' }, { x: {} }],
    [object({ id: string }), '{"id":"12345678901234567890"}', { id: '12345678901234567890' }],
  ])('under %j turns %j into %j', (schema, value, expected) => {
    expect(repaired(schema, value)).toEqual(expected);
  });

  it.each([
    [integer, ''],
    [integer, ' '],
    [integer, '0x10'],
    [integer, '007'],
    [integer, 'true'],
    [integer, 'null'],
    [integer, '"5"'],
    [integer, '9007199254740993'],
    [{ type: 'number' }, '1e999'],
    [{ type: 'number' }, '1e-999'],
    [{ type: 'number' }, '0.12345678901234567891'],
    [list(integer), '[9007199254740993]'],
    [list(integer), '5'],
    [{ type: 'boolean' }, '1'],
    [string, 5],
    [{}, '5'],
    [{}, null],
    [{ anyOf: [integer, string] }, '5'],
    [{ anyOf: [integer, { type: 'null' }] }, null],
    [{ anyOf: [object({ a: integer }), object({ a: string })] }, { a: '1' }],
    [object({ a: integer }, { required: ['a'] }), { a: null }],
    [object({ a: integer }), { misspelt: null }],
    [{ type: 'object' }, '{"a":{"\\u005f_proto__":{"admin":true}}}'],
    [{ type: 'array' }, '['.repeat(64) + ']'.repeat(64)],
  ])('under %j leaves %j alone', (schema, value) => {
    expect(repaired(schema, value)).toBe(value);
  });

  it('follows the variant that a tag selects', () => {
    const variant = (kind, value) => object({ kind: { const: kind }, value }, { required: ['kind'] });
    const schema = list({ oneOf: [variant('n', integer), variant('s', string)] });
    const items = ['n', 's'].map((kind) => ({ kind, value: '1' }));
    expect(repaired(schema, items)).toEqual([{ kind: 'n', value: 1 }, items[1]]);
  });

  it('copies only what it changes', () => {
    const schema = input(object({ lines: list(object({ n: integer })) }));
    const args = { lines: [{ n: 1 }, { n: '2' }] };
    const result: any = schema.repair(args);
    expect(args.lines[1].n).toBe('2');
    expect(result.lines[0]).toBe(args.lines[0]);
    expect(schema.repair(result)).toBe(result);
  });

  it('counts the depth of strings nested in strings', () => {
    const nest = (depth, leaf) => (depth ? { x: nest(depth - 1, leaf) } : leaf);
    const inner = JSON.stringify(nest(40, {}));
    expect(repaired({ $ref: '#' }, JSON.stringify(nest(40, inner)))).toEqual(nest(40, inner));
  });

  it('keeps to the limits of a message, counting all the text of one call together', () => {
    const tight = compiler({ limits: { depth: 3, keys: 4 } });
    const schema = tight.input({ sources: [object({ x: list({ type: 'array' }) })], args: [] });
    const x = ['[1,2]', '["a,b,[\\"", {}]'];
    expect(schema.repair({ x })).toEqual({ x: [[1, 2], x[1]] });
    expect(schema.repair({ x })).toEqual({ x: [[1, 2], x[1]] });
    expect(() => schema.repair({ x: [...x, '[3]'] })).toThrow('more than 4 keys and items');
  });

  it('gives up on arguments that are full of text that is not JSON', () => {
    const last = (junk) => repaired(list(integer), [...Array(junk).fill('x'), '5']).at(-1);
    expect([last(1000), last(1001)]).toEqual([5, '5']);
  });

  it('parses textual values even when repairs are off', () => {
    const sources = [
      object({ n: integer, blank: integer, note: string, tags: list(string), ids: list(integer) }),
    ];
    const args = { n: '1', blank: '', note: '', tags: '5', ids: '7' };
    const off = compiler({ repair: false });
    expect(off.input({ sources, args: [] }).repair(args)).toBe(args);
    expect(off.input({ sources, args: [], textual: true }).repair(args)).toEqual({
      n: 1,
      note: '',
      tags: ['5'],
      ids: [7],
    });
  });
});
