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
