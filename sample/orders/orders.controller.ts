import { Body, Controller, Get, Param, ParseUUIDPipe, Post, Query } from '@nestjs/common';
import { CurrentUser } from '../auth/current-user.decorator.js';
import { Roles } from '../auth/roles.decorator.js';
import type { User } from '../auth/user.js';
import { OrderDto, PlaceOrderDto, RefundDto, SearchOrdersDto } from './orders.dto.js';
import { OrdersService } from './orders.service.js';

@Controller('orders')
export class OrdersController {
  constructor(private readonly orders: OrdersService) {}

  @Get()
  search(@Query() query: SearchOrdersDto, @CurrentUser() user: User): Promise<OrderDto[]> {
    return this.orders.search(query, user);
  }

  @Get(':id')
  findOne(@Param('id', ParseUUIDPipe) id: string, @CurrentUser() user: User): Promise<OrderDto> {
    return this.orders.findOne(id, user);
  }

  @Post()
  place(@Body() order: PlaceOrderDto, @CurrentUser() user: User): Promise<OrderDto> {
    return this.orders.place(order, user);
  }

  @Roles('support')
  @Post(':id/shipment')
  ship(@Param('id', ParseUUIDPipe) id: string, @CurrentUser() user: User): Promise<OrderDto> {
    return this.orders.ship(id, user);
  }

  @Roles('support')
  @Post('refunds')
  refund(@Body() request: RefundDto, @CurrentUser() user: User): Promise<OrderDto> {
    return this.orders.refund(request, user);
  }
}
