import { IsInt, IsOptional, IsString, MaxLength } from 'class-validator';
import { Field } from 'nest-mcp-kit';

export class SearchProductsDto {
  @Field({ description: 'Part of a product name' })
  @IsOptional()
  @IsString()
  @MaxLength(100)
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
