import { Transform, Type } from 'class-transformer';
import * as cv from 'class-validator';
import fc from 'fast-check';
import { dtoWith } from './compile.js';
import { SAMPLES } from './samples.js';

interface Field {
  /** Names the decorators in a counterexample. */
  label: string;
  decorators: PropertyDecorator[];
  value: fc.Arbitrary<unknown>;
  initial?: unknown;
  isImpossible?: boolean;
}

const junk = fc.constantFrom(null, true, 0, -1, 2.5, '', ' ', 'a', [], [null], [[1]], {}, { a: 1 });
const mostly = (usual: fc.Arbitrary<unknown>, rare: fc.Arbitrary<unknown>) =>
  fc.oneof({ arbitrary: usual, weight: 9 }, { arbitrary: rare, weight: 1 });

const FAMILIES: { rules: [string, ...unknown[]][]; base: string; value: fc.Arbitrary<unknown> }[] = [
  {
    base: 'IsString',
    rules: [
      ['MinLength', 2],
      ['MaxLength', 4],
      ['Length', 1, 5],
      ['IsNotEmpty'],
      ['Matches', /^[a-c😀]*$/u],
      ['Matches', /a/i],
      ['IsNotIn', ['ab']],
      ['Contains', 'a'],
      ['IsLowercase'],
    ],
    value: fc.string({ unit: fc.constantFrom('a', 'b', 'A', '😀'), maxLength: 5 }),
  },
  {
    base: 'IsInt',
    rules: [
      ['Min', 2],
      ['Max', 8],
      ['IsPositive'],
      ['IsDivisibleBy', 2],
      ['NotEquals', 4],
      ['IsIn', [2, 4, 6]],
    ],
    value: fc.integer({ min: -1, max: 9 }),
  },
  {
    base: 'IsNumber',
    rules: [
      ['Min', 0.5],
      ['Max', 2],
      ['IsNumber', { maxDecimalPlaces: 1 }],
    ],
    value: fc.constantFrom(0, 0.5, 1.25, 2, 3),
  },
  { base: 'IsBoolean', rules: [['Equals', true], ['IsDefined']], value: fc.boolean() },
];

function decorator(name: string, args: unknown[], each: boolean): PropertyDecorator {
  const padding = name === 'IsNumber' && !args.length ? [undefined] : [];
  return each ? cv[name](...args, ...padding, { each }) : cv[name](...args);
}

const combined = fc.constantFrom(...FAMILIES).chain(({ base, rules, value }) =>
  fc
    .tuple(fc.subarray(rules, { maxLength: 2 }), fc.boolean(), fc.boolean())
    .map(([picked, each, sized]): Field => {
      const decorators = [[base] as [string], ...picked].map(([name, ...args]) =>
        decorator(name, args, each),
      );
      if (each && sized) decorators.push(cv.ArrayNotEmpty(), cv.ArrayMaxSize(2), cv.ArrayUnique());
      const label = `${base} ${picked.join(' ')}${each ? ' each' : ''}`;
      return { label, decorators, value: each ? fc.array(mostly(value, junk), { maxLength: 3 }) : value };
    }),
);

// A format that is only a hint here, or a date, differs from stock by design and has tests of its own.
const sampled = fc
  .constantFrom(
    ...Object.entries(SAMPLES).filter(([name]) => !/Date|Instance|8601|3339|IsIP|FQDN/.test(name)),
  )
  .map(([name, [args, good, bad]]): Field => ({
    label: name,
    decorators: [cv[name](...args)],
    value: fc.constantFrom(good, good, bad),
  }));

const impossible = fc.constant<Field>({
  label: 'IsString IsInt',
  decorators: [cv.IsString(), cv.IsInt()],
  value: junk,
  isImpossible: true,
});

const MODIFIERS: ((field: Field) => Field)[] = [
  (field) => field,
  (field) => field,
  (field) => ({
    ...field,
    label: `${field.label} optional`,
    decorators: [...field.decorators, cv.IsOptional()],
  }),
  (field) => ({
    ...field,
    label: `${field.label} default`,
    initial: fc.sample(field.value, { seed: 1, numRuns: 1 })[0],
  }),
  (field) => ({
    ...field,
    label: `${field.label} conditional`,
    decorators: [...field.decorators, cv.ValidateIf((object) => object.f0 !== undefined)],
  }),
  (field) => ({
    ...field,
    label: `${field.label} trimmed`,
    decorators: [
      ...field.decorators,
      Transform(({ value }) => (typeof value === 'string' ? value.trim() : value)),
    ],
  }),
];

const leaf = fc
  .tuple(fc.oneof(combined, sampled), fc.constantFrom(...MODIFIERS))
  .map(([field, modify]) => modify(field));

function build(fields: Field[]) {
  const named = fields.map((field, index) => [`f${index}`, field] as const);
  const base = dtoWith(Object.fromEntries(named.map(([name, { decorators }]) => [name, decorators])));
  class Dto extends base {
    constructor() {
      super();
      for (const [name, { initial }] of named) if (initial !== undefined) this[name] = initial;
    }
  }
  const values = named.map(([name, { value }]) => [
    name,
    mostly(value, fc.oneof(junk, fc.constant(undefined))),
  ]);
  const record = fc.record({ ...Object.fromEntries(values), extra: mostly(fc.constant(undefined), junk) });
  return { dto: Dto, value: record.map((value) => JSON.parse(JSON.stringify(value))) };
}

const nested = fc
  .tuple(fc.array(leaf, { minLength: 1, maxLength: 2 }), fc.boolean())
  .map(([fields, each]): Field => {
    const { dto, value } = build(fields);
    return {
      label: `${each ? 'list' : 'object'} of (${fields.map(({ label }) => label).join('; ')})`,
      decorators: [cv.ValidateNested({ each }), Type(() => dto), ...(each ? [cv.IsArray()] : [])],
      value: each ? fc.array(value, { maxLength: 2 }) : value,
    };
  });

const field = fc.oneof(
  { arbitrary: leaf, weight: 20 },
  { arbitrary: nested, weight: 6 },
  { arbitrary: impossible, weight: 1 },
);

export const dtoCase = fc.array(field, { minLength: 1, maxLength: 3 }).chain((fields) => {
  const { dto, value } = build(fields);
  const labels = fields.map(({ label }) => label);
  const isImpossible = fields.some((one) => one.isImpossible);
  return fc.array(value, { minLength: 12, maxLength: 12 }).map((inputs) => ({
    dto,
    inputs,
    isImpossible,
    [fc.toStringMethod]: () => JSON.stringify({ labels, inputs }),
  }));
});
