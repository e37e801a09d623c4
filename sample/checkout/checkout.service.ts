import { Injectable } from '@nestjs/common';
import { ElicitContext, Tool, ToolError } from 'nest-mcp-kit';
import { CurrentUser } from '../auth/current-user.decorator.js';
import type { User } from '../auth/user.js';
import { dollars } from '../dollars.js';
import { OrderDto, PlaceOrderDto } from '../orders/orders.dto.js';
import { OrdersRepository } from '../orders/orders.repository.js';
import { ProductsService } from '../products/products.service.js';
import { AddressDto } from './address.dto.js';
import { Mailer } from './mailer.js';
import { PaymentsService } from './payments.service.js';

@Injectable()
export class CheckoutService {
  constructor(
    private readonly products: ProductsService,
    private readonly orders: OrdersRepository,
    private readonly payments: PaymentsService,
    private readonly mailer: Mailer,
  ) {}

  // The method runs again from the top after each answer, so the price and each effect are wrapped.
  @Tool({ name: 'checkout', description: 'Order and pay. Asks the user for an address', output: OrderDto })
  async checkout({ items }: PlaceOrderDto, @CurrentUser() user: User, ctx: ElicitContext): Promise<OrderDto> {
    const total = await ctx.memo('total', () => this.products.totalCents(items));

    const address = await ctx.elicit('address', { message: 'Where should we ship it?', schema: AddressDto });
    if (address.action !== 'accept' || !(await ctx.confirm('payment', `Pay ${dollars(total)}?`))) {
      throw new ToolError('The user cancelled the checkout. Nothing was charged.');
    }

    await ctx.once('charge', ({ idempotencyKey }) => this.payments.charge(user, total, idempotencyKey));
    const order = await ctx.once('order', () => this.orders.insert(user.id, items, total, address.content));
    ctx.onCommit(() => this.mailer.sendReceipt(order));
    return order;
  }
}
