import { IsInt, IsOptional, IsString, MaxLength, NotContains } from 'class-validator';
import { Field } from 'nest-mcp-kit';

export class SearchProductsDto {
  @Field({ description: 'Part of a product name' })
  @IsOptional()
  @IsString()
  @MaxLength(100)
  @NotContains('\0', { message: 'text must not contain a NUL character' })
  text?: string;
}

export class ProductDto {
  @IsString()
  sku!: string;

  @IsString()
  name!: string;

  @IsInt()
  priceCents!: number;
}
