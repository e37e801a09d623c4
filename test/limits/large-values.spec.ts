import fc from 'fast-check';
import { z } from 'zod';
import { sizeOfJson } from '../../lib/protocol/json-size.js';
import { canonicalJson } from '../../lib/protocol/json.js';
import { forAll, json } from '../bad-input/property.js';
import { input, object } from '../schema/support.js';

function sizeOf(value: unknown) {
  if (typeof value !== 'object' || value === null) return { depth: 0, keys: 0 };
  const inner = Object.values(value).map(sizeOf);
  return {
    depth: 1 + Math.max(0, ...inner.map(({ depth }) => depth)),
    keys: inner.reduce((sum, { keys }) => sum + keys, inner.length),
  };
}

it('measures JSON text as parsing it would', () =>
  forAll(
    fc.tuple(fc.oneof(json, fc.array(fc.stringMatching(/^["\\,[\]{}]*$/))), fc.nat(2)),
    ([value, indent]) => expect(sizeOfJson(JSON.stringify(value, null, indent))).toEqual(sizeOf(value)),
    5,
  ));

it('sorts the keys of canonical JSON, and keeps __proto__', () => {
  const value = JSON.parse('{"b":{"z":1,"Z":2},"__proto__":{"a":[{"y":1,"x":2}]},"10":0,"9":0}');
  expect(canonicalJson(value)).toBe('{"9":0,"10":0,"__proto__":{"a":[{"x":2,"y":1}]},"b":{"Z":2,"z":1}}');
});

describe('uniqueItems', () => {
  const schema = input(object({ set: { $ref: '#/$defs/set' } }, { $defs: { set: { uniqueItems: true } } }));

  it('finds exactly the equal values', () => {
    const small = fc.constantFrom(
      1,
      '1',
      '#0',
      [],
      [[]],
      [1],
      ['1'],
      [1, 1],
      ['1,1'],
      { a: 1, b: [] },
      { b: [], a: 1 },
    );
    return forAll(
      fc.array(fc.oneof(small, json), { maxLength: 6 }),
      async (items) => {
        const { issues } = await schema.check({ set: JSON.parse(JSON.stringify(items)) });
        expect(!issues).toBe(new Set(items.map(canonicalJson)).size === items.length);
      },
      5,
    );
  });

  it('forgets a list between checks', async () => {
    const set = [[1], [2]];
    expect((await schema.check({ set })).issues).toBeUndefined();
    set[1][0] = 1;
    expect((await schema.check({ set })).issues).toHaveLength(1);
  });
});

describe('a Standard Schema with more than 5,000 values', () => {
  const schema = input(z.object({ ids: z.array(z.int().refine((n) => n !== 13, 'is unlucky')) }));
  const check = (last: unknown) => schema.check({ ids: [...Array(5000).fill(1), last] });

  it("reports the published schema's first fault, and else the library's", async () => {
    expect(await check('x')).toEqual({ issues: [{ path: 'ids[5000]', message: 'must be integer' }] });
    expect(await check(13)).toEqual({ issues: [{ path: 'ids[5000]', message: 'is unlucky' }] });
    expect((await check(2)).issues).toBeUndefined();
  });
});
