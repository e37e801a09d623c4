import * as cv from 'class-validator';
import { RULES } from '../../lib/schema/dto/rules/rule-table.js';
import { Rule } from '../../lib/schema/dto/rules/rule.js';
import { compile, dtoWith } from './dto/compile.js';
import { SAMPLES, STRUCTURAL } from './dto/samples.js';

const one = (...decorators: PropertyDecorator[]) => compile(dtoWith({ x: decorators }));

describe('built-in decorators', () => {
  it('has a sample for each', () => {
    const decorators = Object.keys(cv).filter((name) => /^[A-Z][a-z]/.test(name));
    const classes = /^(Validator|ValidationError|ValidationTypes|MetadataStorage|ValidatorConstraint)$/;
    expect([...Object.keys(SAMPLES), ...STRUCTURAL].sort()).toEqual(
      decorators.filter((name) => !classes.test(name)).sort(),
    );
  });

  it.each(Object.entries(SAMPLES))(
    '%s is known, and tells a good value from a bad one',
    (name, [args, good, bad]) => {
      const dto = dtoWith({ x: [cv[name](...args)] });
      const [metadata] = cv.getMetadataStorage().getTargetValidationMetadatas(dto, '', false, false);
      expect(Rule.from(metadata)[0].spec).toBe(RULES.get(metadata.name!) ?? 'a row of the table');
      const { issues } = compile(dto);
      expect(issues({ x: good })).toEqual([]);
      expect(issues({ x: bad })).toEqual([expect.stringMatching(/^x: [^$]*\w/)]);
    },
  );

  it.each([
    [[cv.IsInt(), cv.Min(1), cv.Min(3), cv.Max(9)], { type: 'integer', minimum: 3, maximum: 9 }],
    [[cv.IsPositive(), cv.IsDivisibleBy(5)], { type: 'number', exclusiveMinimum: 0, multipleOf: 5 }],
    [[cv.IsNotEmpty(), cv.MaxLength(4)], { type: 'string', minLength: 1, maxLength: 4 }],
    [[cv.IsEmail()], { type: 'string', format: 'email' }],
    [[cv.Equals('a')], { type: 'string', enum: ['a'] }],
    [[cv.IsIn(['a', 1])], { enum: ['a', 1] }],
    [[cv.IsIn(['a', null])], { anyOf: [{ type: 'string', enum: ['a'] }, { type: 'null' }] }],
    [[cv.Matches(/^a\-b$/)], { type: 'string', pattern: '^a\\x2db$' }], // eslint-disable-line no-useless-escape
    [[cv.Matches(/^a$/i)], { type: 'string', description: 'Must match /^a$/i regular expression.' }],
    [[cv.Matches(/^(?!a)/)], { type: 'string', description: 'Must match /^(?!a)/ regular expression.' }],
    [[cv.IsUUID('4')], { type: 'string', format: 'uuid', description: 'Must be a UUID of version 4.' }],
    [
      [cv.IsUrl({ protocols: ['https'] })],
      { type: 'string', description: 'Must be a URL address ({"protocols":["https"]}).' },
    ],
    [
      [cv.IsNumber({ maxDecimalPlaces: 2 })],
      { type: 'number', description: 'Must be a number with at most 2 decimal places.' },
    ],
    [
      [cv.IsInt({ each: true }), cv.ArrayUnique()],
      { type: 'array', items: { type: 'integer' }, uniqueItems: true },
    ],
    [[cv.IsArray()], { type: 'array', items: {} }],
  ])('publishes case %#', (decorators, schema) => {
    expect(one(...decorators).properties.x).toEqual(schema);
  });

  it('refuses the names of a numeric enum', () => {
    enum Level {
      Low,
      High,
    }
    const { properties, issues } = one(cv.IsEnum(Level));
    expect(properties.x).toEqual({ type: 'integer', enum: [0, 1] });
    expect(issues({ x: 'Low' })).toEqual(['x: must be one of 0, 1']);
  });

  it('holds a length to both ways of counting', () => {
    expect(one(cv.MinLength(2)).issues({ x: '❤\uFE0F' })).toHaveLength(1);
    expect(one(cv.MaxLength(1)).issues({ x: '❤\uFE0F' })).toHaveLength(1);
    expect(one(cv.Length(1, 1)).issues({ x: '😀' })).toEqual([]);
  });

  it('gives a sticky pattern the same answer each time', () => {
    const { issues } = one(cv.Matches(/a/y));
    expect([issues({ x: 'a' }), issues({ x: 'a' })]).toEqual([[], []]);
  });

  it('turns a validator that throws on odd input into an issue', () => {
    expect(one(cv.IsNumber({ maxDecimalPlaces: 2 })).issues({ x: 1e-7 })).toEqual([
      'x: must be a number with at most 2 decimal places',
    ]);
  });

  it('asks ArrayUnique for each identity once', () => {
    const identify = jest.fn((item) => item.id);
    const { issues } = one(cv.ArrayUnique(identify));
    expect(issues({ x: [{ id: 1 }, { id: 2 }] })).toEqual([]);
    expect(identify).toHaveBeenCalledTimes(2);
    expect(issues({ x: [{ id: 1 }, { id: 1 }] })).toEqual(['x: must not hold duplicates']);
  });

  it("uses the author's message, with the value shortened", () => {
    const long = 'a'.repeat(5000);
    const expected = [`x: bad ${'a'.repeat(64)}…`];
    expect(one(cv.MaxLength(2, { message: 'bad $value' })).issues({ x: long })).toEqual(expected);
    expect(one(cv.IsEmail({}, { message: ({ value }) => `bad ${value}` })).issues({ x: long })).toEqual(
      expected,
    );
  });
});

describe('custom rules', () => {
  const custom = (name, validate, options?) =>
    cv.ValidateBy(
      { name, validator: { validate, defaultMessage: () => '$property must be special' } },
      options,
    );

  it('runs one that shares the name of a built-in rule', () => {
    const { issues, properties } = one(
      cv.IsString(),
      custom('isNotEmpty', (value) => value.trim() !== ''),
    );
    expect(issues({ x: ' ' })).toEqual(['x: must be special']);
    expect(properties.x.description).toBe('Must be special.');
  });

  it('runs once, on the whole instance, and stays synchronous', () => {
    const validate = jest.fn((value, { object }) => value === object.y);
    const { check } = compile(dtoWith({ x: [custom('same', validate)], y: [cv.IsString()] }));
    expect(check({ x: 'a', y: 'b' }).issues).toEqual([{ path: 'x', message: 'must be special' }]);
    expect(validate).toHaveBeenCalledTimes(1);
  });

  it('awaits one that returns a promise', async () => {
    const { check } = one(
      cv.IsInt({ each: true }),
      custom('even', async (value) => value % 2 === 0, { each: true }),
    );
    expect(await check({ x: [2, 3] })).toEqual({ issues: [{ path: 'x[1]', message: 'must be special' }] });
    expect(await check({ x: [2] })).toEqual({ value: [{ x: [2] }] });
  });

  it('lets its failure through, rather than blame the client', async () => {
    const { check } = one(custom('down', () => Promise.reject(new Error('database down'))));
    await expect(check({ x: 1 })).rejects.toThrow('database down');
  });

  it('applies validateIf on a single rule where class-validator does, which is from 0.15', () => {
    const dto = dtoWith({ x: [cv.Min(5, { validateIf: (o) => o.strict })], strict: [cv.IsBoolean()] });
    const { issues } = compile(dto);
    const lenient = { x: 1, strict: false };
    expect(issues(lenient)).toHaveLength(cv.validateSync(Object.assign(new dto(), lenient)).length);
    expect(issues({ x: 1, strict: true })).toEqual([expect.stringMatching(/^x: must .* 5$/)]);
  });
});
