// One batch of payouts, as a DTO and as a zod schema with the same rules and transforms.
import 'reflect-metadata';
import { Transform, Type } from 'class-transformer';
import {
  ArrayMinSize,
  IsDate,
  IsEmail,
  IsIn,
  IsNumber,
  IsPositive,
  IsString,
  Length,
  Validate,
  ValidateBy,
  ValidateNested,
  type ValidationArguments,
  ValidatorConstraint,
} from 'class-validator';
import { z } from 'zod';

const currencies = ['EUR', 'GBP', 'CHF'] as const;

export const compact = (iban: string) => iban.replaceAll(' ', '').toUpperCase();

export function ibanRemainder(iban: string) {
  let remainder = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder;
}

const isIban = (iban: string) => ibanRemainder(iban) === 1;
const addsUp = ({ total, payments }: any) => total === payments.reduce((sum, { amount }) => sum + amount, 0);

const HasChecksum = () =>
  ValidateBy({
    name: 'hasChecksum',
    validator: { validate: isIban, defaultMessage: () => 'must be an IBAN' },
  });

@ValidatorConstraint()
class AddsUp {
  validate = (_: number, { object }: ValidationArguments) => addsUp(object);
  defaultMessage = () => 'must be the sum of the payments';
}

class PaymentDto {
  @Transform(({ value }) => compact(value)) @IsString() @HasChecksum() iban: string;
  @Transform(({ value }) => value.trim()) @IsString() @Length(1, 70) payee: string;
  @IsNumber() @IsPositive() amount: number;
}

export class PayoutDto {
  @Transform(({ value }) => value.trim().toLowerCase()) @IsEmail() notify: string;
  @Transform(({ value }) => value.toUpperCase()) @IsIn(currencies) currency: string;
  @Type(() => Date) @IsDate() executeAt: Date;
  @IsNumber() @Validate(AddsUp) total: number;
  @ArrayMinSize(1) @ValidateNested({ each: true }) @Type(() => PaymentDto) payments: PaymentDto[];
}

const payment = z.strictObject({
  iban: z.string().overwrite(compact).refine(isIban),
  payee: z.string().trim().min(1).max(70),
  amount: z.number().positive(),
});

export const payoutSchema = z
  .strictObject({
    notify: z.string().trim().toLowerCase().pipe(z.email()),
    currency: z.string().toUpperCase().pipe(z.enum(currencies)),
    executeAt: z.iso.datetime().transform((text) => new Date(text)),
    total: z.number(),
    payments: z.array(payment).min(1),
  })
  .refine(addsUp);
