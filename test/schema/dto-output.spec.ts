import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Exclude, Expose, Transform, Type } from 'class-transformer';
import { IsEmail, IsIn, IsOptional, MaxLength } from 'class-validator';
import { Field } from '../../lib/schema/field.decorator.js';
import { compiler, problemsOf } from './dto/compile.js';

class Role {
  @Field({}) name: string;
}

class User {
  @IsEmail() @MaxLength(9) email: string;
  @IsOptional() @IsIn(['a', 'b']) plan?: string;
  @ApiProperty() createdAt: Date;
  @ApiPropertyOptional({ type: String, nullable: true }) note?: string | null;
  @ApiProperty({ enum: ['x'], isArray: true }) flags: string[];
  @Exclude({ toPlainOnly: true }) @ApiProperty() password: string;
  @Type(() => Role) roles: Role[];
  @Transform(({ value }) => value.name) @Type(() => Role) main: Role;
  @Expose({ groups: ['admin'] }) @Field({}) score: number;
  @Expose({ name: 'display_name' }) get displayName(): string {
    return this.email;
  }
}

const role = {
  type: 'object',
  properties: { name: { type: 'string' } },
  required: ['name'],
  additionalProperties: false,
};

it('states the structure of what instanceToPlain gives, and no limits', () => {
  expect(compiler().outputSchema(User)).toEqual({
    type: 'object',
    properties: {
      email: { type: 'string' },
      plan: { type: 'string', enum: ['a', 'b'] },
      createdAt: { type: 'string', format: 'date-time' },
      note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      flags: { type: 'array', items: { type: 'string', enum: ['x'] } },
      roles: { type: 'array', items: role },
      main: {},
      score: { type: 'number' },
      display_name: { type: 'string' },
    },
    required: ['email', 'createdAt', 'flags'],
    additionalProperties: false,
  });
});

it('describes a list', () => {
  expect(compiler().outputSchema([Role])).toEqual({ type: 'array', items: role });
});

it('shows only exposed fields of an excluded class', () => {
  @Exclude()
  class Account {
    @Expose() id: number;
    @ApiProperty() balance: number;
  }
  expect(compiler().outputSchema(Account).properties).toEqual({ id: { type: 'number' } });
});

it('refuses a class that declares nothing', () => {
  expect(problemsOf(() => compiler().outputSchema(class Bare {}))).toEqual([
    expect.stringMatching(/^Bare: no property/),
  ]);
});
