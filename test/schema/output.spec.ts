import { PickType } from '@nestjs/mapped-types';
import { Exclude, Expose, instanceToPlain, Transform, Type } from 'class-transformer';
import { IsInt, IsNumber, IsObject, IsOptional, IsString, ValidateNested } from 'class-validator';
import { z } from 'zod';
import { Field } from '../../lib/schema/field.decorator.js';
import { object, output, written } from './support.js';

const string = { type: 'string' };

class PriceDto {
  @IsNumber() @Transform(({ value }) => value / 100, { toPlainOnly: true }) amount!: number;
}
class InvoiceDto {
  @IsString() @Expose({ name: 'invoice_id' }) id!: string;
  @IsOptional() @IsString() note?: string;
  @ValidateNested({ each: true }) @Type(() => PriceDto) prices!: PriceDto[];
}

describe('an output DTO', () => {
  class Entity {
    @Exclude() note = 'secret';
  }
  const row = () => ({ id: 'a', cost: 1, prices: [{ amount: 250, margin: 2 }] });

  describe.each([
    ['a plain object', () => ({ ...row(), note: null })],
    ['an instance', () => Object.assign(new InvoiceDto(), row())],
    ['an entity', () => Object.assign(new Entity(), row())],
    ['a document', () => ({ toJSON: row })],
    ['a serialised instance', () => instanceToPlain(Object.assign(new InvoiceDto(), row()))],
  ])('given %s', (_, value) => {
    const expected = { invoice_id: 'a', prices: [{ amount: 2.5 }] };

    it('applies its decorators and drops the rest', async () => {
      expect(await written(InvoiceDto, value())).toEqual(expected);
      expect(await written([InvoiceDto], [value()])).toEqual([expected]);
    });

    it('applies them once around a serialising interceptor', async () => {
      expect(await written(InvoiceDto, instanceToPlain(output(InvoiceDto).adopt(value())), true)).toEqual(
        expected,
      );
    });
  });

  it('applies a transform shared with the entity once', async () => {
    class Picked extends PickType(PriceDto, ['amount']) {}
    expect(await written(Picked, Object.assign(new PriceDto(), { amount: 250 }))).toEqual({ amount: 2.5 });
  });

  it('reaches DTOs in records, unions and fields typed by @Field', async () => {
    class CardDto {
      @IsString() @Transform(({ value }) => `*${value.slice(-2)}`, { toPlainOnly: true }) number!: string;
    }
    const subTypes = [
      { name: 'card', value: CardDto },
      { name: 'cash', value: PriceDto },
    ];
    class WalletDto {
      @Field({ type: [CardDto] }) cards!: CardDto[];
      @IsObject() @ValidateNested({ each: true }) @Type(() => PriceDto) limits!: Record<string, PriceDto>;
      @ValidateNested({ each: true })
      @Type(() => Object, { discriminator: { property: 'by', subTypes } })
      paid!: object[];
    }
    const both = { number: '1234', amount: 100 };
    const wallet = {
      cards: [both],
      limits: { day: both },
      paid: [
        { ...both, by: 'card' },
        { ...both, by: 'cash' },
      ],
    };
    const expected = {
      cards: [{ number: '*34' }],
      limits: { day: { amount: 1 } },
      paid: [
        { by: 'card', number: '*34' },
        { by: 'cash', amount: 1 },
      ],
    };
    expect(await written(WalletDto, wallet)).toEqual(expected);
    expect(await written(WalletDto, instanceToPlain(output(WalletDto).adopt(wallet)), true)).toEqual(
      expected,
    );
  });

  it('never reads undeclared relations, so they may be cyclic', async () => {
    class IdDto {
      @IsInt() id!: number;
    }
    const order: any = { id: 1 };
    order.customer = { orders: [order] };
    expect(await written(IdDto, order)).toEqual({ id: 1 });
  });

  it('reports a wrong result without its values', async () => {
    expect(await written(InvoiceDto, { id: 4242, prices: [] })).toEqual({
      issues: [{ path: 'invoice_id', message: 'must be string' }],
    });
    expect(await written(InvoiceDto, undefined)).toEqual({
      issues: [{ path: '', message: 'must be object' }],
    });
  });
});

describe('a raw output schema', () => {
  it('keeps only what is declared or expressly allowed', async () => {
    const schema = object({
      at: string,
      free: { type: 'object' },
      open: object({}, { additionalProperties: true }),
      shut: object({ a: string }),
      gone: string,
    });
    const value = {
      at: new Date(0),
      free: { x: 1 },
      open: { x: 1 },
      shut: { a: 'a', x: 1 },
      gone: null,
      x: 1,
    };
    expect(await written(schema, value)).toEqual({
      at: '1970-01-01T00:00:00.000Z',
      free: { x: 1 },
      open: { x: 1 },
      shut: { a: 'a' },
    });
    expect(value.shut.x).toBe(1);
  });

  it("leaks no field of one variant through another's", async () => {
    const user = object({ role: { pattern: '^user' } }, { required: ['role'] });
    const admin = object({ role: { pattern: '^admin' }, key: string }, { required: ['role'] });
    const schema = {
      type: 'array',
      items: { anyOf: [{ $ref: '#/$defs/admin' }, user, { type: 'object' }] },
      $defs: { admin },
    };
    const [first, second] = ['user', 'admin'].map((role) => ({ role, key: 'k', hash: 'h' }));
    expect(await written(schema, [first, second, { free: 1 }])).toEqual([
      { role: 'user' },
      { role: 'admin', key: 'k' },
      { free: 1 },
    ]);
    expect(await written(schema, [{ role: 'guest', hash: 'h' }])).toEqual({
      issues: [{ path: '[0]', message: 'matches no variant of the union' }],
    });
  });

  it('keeps what allOf and conditions declare', async () => {
    const schema = {
      allOf: [object({ a: string }), object({ b: string })],
      if: { required: ['a'] },
      then: object({ c: string }),
    };
    expect(await written(schema, { a: 'a', b: 'b', c: 'c', d: 'd' })).toEqual({ a: 'a', b: 'b', c: 'c' });
  });
});

describe('a Standard Schema output', () => {
  const schema = z.strictObject({
    at: z.iso.datetime(),
    n: z.number().default(1),
    note: z.string().optional(),
  });

  it('is serialised, pruned and then parsed', async () => {
    expect(await written(schema, { at: new Date(0), note: null, hash: 'h' })).toEqual({
      at: '1970-01-01T00:00:00.000Z',
      n: 1,
    });
    expect(await written(schema, { at: 'secret' })).toEqual({
      issues: [{ path: 'at', message: 'does not match the output schema' }],
    });
  });
});
