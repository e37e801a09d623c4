import 'reflect-metadata';
import { ApiProperty } from '@nestjs/swagger';
import { Expose, Transform, Type } from 'class-transformer';
import * as V from 'class-validator';
import { Field } from 'nest-mcp-kit';
import { compile, compiler, dtoWith } from './dto/compile.js';

const via = (convert, ...rules) =>
  compile(dtoWith({ x: [Transform(({ value }) => convert(value)), ...rules] }));

describe('a transform written for another wire type', () => {
  it.each([
    ({ value }) => value === 'Y',
    ({ value }) => value === 1,
    ({ value }) => value === 'enabled',
    ({ value }) => value !== 'never',
    ({ value }) => value.toLowerCase() === 'yes',
  ])('keeps a boolean through %s', (transform) => {
    const dto = compile(dtoWith({ x: [Transform(transform), V.IsBoolean()] }));
    expect([true, false].map((x) => dto.value({ x }).x)).toEqual([true, false]);
  });

  it.each([({ value }) => value !== 'true', ({ value }) => value === 'false', ({ value }) => value === '0'])(
    'keeps the inversion of %s',
    (transform) => {
      const dto = compile(
        dtoWith({ shown: [Expose({ name: 'hidden' }), Transform(transform), V.IsBoolean()] }),
      );
      expect([true, false].map((hidden) => dto.value({ hidden }).shown)).toEqual([false, true]);
    },
  );

  it('stops the boot if no word tells true from false', () => {
    const CONSENT = 'opted in';
    const rules = [Transform(({ value }) => value === CONSENT), V.IsBoolean()];
    expect(() => compile(dtoWith({ x: rules }))).toThrow('gives false for both true and false');
    expect(compile(dtoWith({ x: [...rules, Field({ type: String })] })).value({ x: CONSENT }).x).toBe(true);
  });

  it.each([() => false, ({ obj, value }) => obj.all === true && value])(
    'leaves %s to itself',
    (transform) => {
      const dto = compile(dtoWith({ x: [Transform(transform), V.IsBoolean()] }));
      expect(dto.value({ x: true }).x).toBe(false);
    },
  );

  it('takes an amount with a fraction that it turns into cents', () => {
    const dto = via((value) => Math.round(value * 100), V.IsInt());
    expect(dto.properties.x.type).toBe('number');
    expect(dto.value({ x: 12.34 }).x).toBe(1234);
  });

  it.each([parseInt, Math.round, Math.ceil, Number])('takes no fraction that %p would lose', (convert) => {
    expect(via(convert, V.IsInt()).issues({ x: 1.5 })).toEqual(['x: must be an integer']);
  });

  it('takes text where it cannot take a number', () => {
    const dto = via((value) => parseFloat(value.replace(',', '')), V.IsNumber());
    expect(dto.properties.x).toMatchObject({ type: 'string' });
    expect(dto.value({ x: '1,200.5' }).x).toBe(1200.5);
  });

  it('takes the names that swagger lists for a numeric enum', () => {
    enum Level {
      Low,
      High,
    }
    const dto = via((value) => Level[value], V.IsEnum(Level), ApiProperty({ enum: ['Low', 'High'] }));
    expect(dto.properties.x).toMatchObject({ type: 'string', enum: ['Low', 'High'] });
    expect(dto.value({ x: 'High' }).x).toBe(Level.High);
  });
});

describe('a value class such as Decimal', () => {
  class Money {
    digits: string;
    constructor(text: string) {
      this.digits = text.trim();
    }
    toJSON() {
      return this.digits;
    }
  }

  it.each([
    ['@Type', [Type(() => Money), V.IsNotEmpty()]],
    ['@IsInstance', [V.IsInstance(Money)]],
  ])('is built by its transform under %s', (_, rules) => {
    expect(via((value) => new Money(value), ...rules).value({ x: '1.10' }).x).toEqual(new Money('1.10'));
  });

  it('can be part of an output', () => {
    expect(compiler().outputSchema(dtoWith({ x: [Type(() => Money)] })).properties).toEqual({ x: {} });
  });
});

describe('a rule about the whole object', () => {
  @V.ValidatorConstraint()
  class HasContact {
    validate(_, { object }) {
      return Boolean(object.phone ?? object.email);
    }
    defaultMessage() {
      return 'give a phone or an email';
    }
  }
  class Contact {
    @V.IsOptional() @V.IsString() phone?: string;
    @V.IsOptional() @V.IsString() email?: string;
  }
  class OnProperty extends Contact {
    @V.Validate(HasContact) check: undefined;
  }
  class OnClass extends Contact {}
  V.registerDecorator({ target: OnClass, propertyName: undefined as never, validator: HasContact });

  it.each([OnProperty, OnClass])('runs for %p, and is no argument', (type) => {
    const dto = compile(type);
    expect(Object.keys(dto.properties)).toEqual(['phone', 'email']);
    expect(dto.value({ phone: '1' }).phone).toBe('1');
    expect(dto.issues({})).toEqual([': give a phone or an email']);
    expect(Object.keys(compiler().outputSchema(type).properties!)).toEqual(['phone', 'email']);
  });
});

it('describes @IsDecimal as a demand', () => {
  expect(compile(dtoWith({ x: [V.IsDecimal()] })).properties.x.description).toBe(
    'Must be a valid decimal number.',
  );
});

describe('a @Type that picks its class by a sibling', () => {
  class Card {
    @V.IsString() token!: string;
    @V.IsOptional() @V.IsArray() labels?: string[];
  }
  class Credit {
    @V.IsInt() @V.Max(5) days!: number;
  }
  const pick = Type((help) => (help!.object.kind === 'card' ? Card : Credit));
  class Payment {
    @V.ValidateNested({ each: true }) @pick parts!: (Card | Credit)[];
    @V.IsIn(['card', 'credit']) kind!: string;
  }

  it('publishes a variant for each value', () => {
    expect(compile(Payment).properties.parts.items.anyOf).toMatchObject([
      { required: ['token'], description: 'When kind is "card".' },
      { required: ['days'], description: 'When kind is "credit".' },
    ]);
  });

  it('checks every item against the class that the sibling names', () => {
    const dto = compile(Payment);
    const card = { token: 't', labels: [] };
    const { parts } = dto.value({ kind: 'card', parts: [card, card] });
    expect(parts.map(({ constructor }) => constructor)).toEqual([Card, Card]);
    expect(dto.issues({ kind: 'credit', parts: [{ days: 6 }] })).toEqual([
      'parts[0].days: must be at most 5',
    ]);
    expect(dto.issues({ kind: 'credit', parts: [card] })[0]).toContain('parts[0].days: is required');
    expect(dto.issues({ parts: [card] })[0]).toBe('parts[0]: needs kind to be one of "card", "credit"');
  });

  it('stops the boot if the values are not listed', () => {
    expect(() => compile(dtoWith({ kind: [V.IsString()], data: [V.ValidateNested(), pick] }))).toThrow(
      'picks its class from the value',
    );
  });
});

describe('a condition', () => {
  const under = (condition) =>
    compile(
      dtoWith({
        kind: [V.IsOptional(), V.IsIn(['card', 'wire', 'cash'])],
        payer: [V.IsOptional(), V.IsString()],
        x: [V.ValidateIf(condition), V.IsString()],
      }),
    );

  it.each([
    [(o) => o.kind === 'card', 'kind is "card"'],
    [({ kind }) => ['card', 'wire'].includes(kind), 'kind is one of "card", "wire"'],
    [(o) => o.kind !== 'cash', 'kind is not "cash"'],
    [(o) => o.kind === 'card' && !o.payer, 'a condition on kind, payer holds'],
    [(o, value) => o.kind === 'card' || value, 'a condition on kind holds'],
    [(o) => o.payer !== undefined, 'a condition on payer holds'],
    [(o) => o.payer.length > 1, 'a condition on payer holds'],
    [() => process.pid > 0, 'a condition holds'],
  ])('%s is described', (condition, words) => {
    expect(under(condition).properties.x.description).toBe(`Required when ${words}.`);
  });

  it.each([(o) => o.x !== undefined, (o) => o.x != null])('%s makes its own field optional', (condition) => {
    const { properties, schema } = under(condition);
    expect([properties.x, schema.required]).toEqual([{ type: 'string' }, undefined]);
  });

  it('lets the client send the null that it spares', () => {
    const dto = under((o) => o.x !== null);
    expect(dto.value({ x: null }).x).toBeNull();
    expect(dto.schema.required).toEqual(['x']);
  });
});

it.each([
  ['$property must be free', 'Must be free.'],
  ['This name is taken.', 'May be refused with "This name is taken".'],
  [({ object }) => `must be after ${object.start}`, 'Must pass the rule isFree.'],
])('describes a custom rule whose message is %s', (message, description) => {
  const rule = V.ValidateBy({ name: 'isFree', validator: { validate: () => true } }, { message });
  expect(compile(dtoWith({ x: [V.IsString(), rule] })).properties.x.description).toBe(description);
});

describe('a nested class that only its declared type names', () => {
  class Price {
    @Transform(({ value }) => value * 100) @V.IsInt() amount!: number;
    @V.IsString() currency: string = 'EUR';
  }
  class Offer {
    @V.IsObject() price!: Price;
  }

  it('is checked, and stays as it was sent', () => {
    expect(compile(Offer).value({ price: { amount: 5 } }).price).toStrictEqual({ amount: 5 });
    expect(compile(Offer).issues({ price: { amount: 5, currency: 1 } })).toEqual([
      'price.currency: must be a string',
    ]);
  });

  it('is built under implicit conversion', () => {
    const { price } = compile(Offer, { implicit: true }).value({ price: { amount: 5 } });
    expect(price).toStrictEqual(Object.assign(new Price(), { amount: 500 }));
  });
});
