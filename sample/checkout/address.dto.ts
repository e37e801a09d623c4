import { IsString, Length, NotContains } from 'class-validator';
import { Field } from 'nest-mcp-kit';

export class AddressDto {
  @Field({ title: 'Street and number' })
  @IsString()
  @Length(1, 200)
  @NotContains('\0', { message: 'street must not contain a NUL character' })
  street!: string;

  @Field({ title: 'City' })
  @IsString()
  @Length(1, 100)
  @NotContains('\0', { message: 'city must not contain a NUL character' })
  city!: string;
}
