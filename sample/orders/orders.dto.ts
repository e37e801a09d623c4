import { Type } from 'class-transformer';
import {
  ArrayMaxSize,
  ArrayNotEmpty,
  IsArray,
  IsEnum,
  IsInt,
  IsObject,
  IsOptional,
  IsString,
  IsUUID,
  Max,
  Min,
  ValidateNested,
} from 'class-validator';
import { Field } from 'nest-mcp-kit';

export enum OrderStatus {
  Placed = 'placed',
  Shipped = 'shipped',
}

export class SearchOrdersDto {
  @IsOptional()
  @IsEnum(OrderStatus)
  status?: OrderStatus;

  @Type(() => Number)
  @IsInt()
  @Min(1)
  @Max(100)
  limit: number = 20;
}

export class OrderItemDto {
  @Field({ description: 'A SKU from the catalog', examples: ['beans'] })
  @IsString()
  sku!: string;

  @IsInt()
  @Min(1)
  @Max(99)
  quantity!: number;
}

export class PlaceOrderDto {
  @IsArray()
  @ArrayNotEmpty()
  @ArrayMaxSize(50)
  @IsObject({ each: true })
  @ValidateNested({ each: true })
  @Type(() => OrderItemDto)
  items!: OrderItemDto[];
}

export class OrderDto extends PlaceOrderDto {
  @IsUUID()
  id!: string;

  @IsString()
  customerId!: string;

  @IsEnum(OrderStatus)
  status!: OrderStatus;

  @IsInt()
  totalCents!: number;

  @IsInt()
  refundedCents!: number;
}

export class RefundDto {
  @IsUUID()
  orderId!: string;

  @IsInt()
  @Min(1)
  @Max(100_000_000)
  amountCents!: number;
}

export class ApologyDto {
  @IsUUID()
  orderId!: string;

  @Field({ description: 'What went wrong' })
  @IsString()
  problem!: string;
}
