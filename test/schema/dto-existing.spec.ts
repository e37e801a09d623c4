import 'reflect-metadata';
import { ApiProperty } from '@nestjs/swagger';
import { Transform, Type } from 'class-transformer';
import * as V from 'class-validator';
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
