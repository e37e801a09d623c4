import 'reflect-metadata';
import { Type } from 'class-transformer';
import {
  ArrayMinSize,
  IsArray,
  IsBoolean,
  IsIn,
  IsInt,
  IsNumber,
  IsOptional,
  IsString,
  Length,
  Matches,
  Max,
  Min,
  ValidateNested,
} from 'class-validator';
import { skuPattern, statuses } from './tools.js';

function search() {
  class SearchDto {
    @IsString() @Length(1, 100) text: string;
    @IsIn(statuses) status: string;
    @IsInt() @Min(1) @Max(100) limit: number;
    @IsNumber() @Min(0) minTotal: number;
    @IsOptional() @IsBoolean() archived?: boolean;
  }
  return SearchDto;
}

function order() {
  class LineDto {
    @IsString() @Matches(skuPattern) sku: string;
    @IsInt() @Min(1) @Max(1000) quantity: number;
    @IsNumber() @Min(0) price: number;
  }
  class OrderDto {
    @IsString() @Length(1, 100) customer: string;
    @IsArray() @ArrayMinSize(1) @ValidateNested({ each: true }) @Type(() => LineDto) lines: LineDto[];
  }
  return OrderDto;
}

/** The rules of zod-schemas.ts as DTO classes, new ones for each tool. */
export const createDto = { search, order };
