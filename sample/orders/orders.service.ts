import {
  BadRequestException,
  ConflictException,
  Injectable,
  NotFoundException,
  ParseUUIDPipe,
} from '@nestjs/common';
import { Arg, Complete, McpContext, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { CurrentUser } from '../auth/current-user.decorator.js';
import { Roles } from '../auth/roles.decorator.js';
import type { User } from '../auth/user.js';
import { ProductsService } from '../products/products.service.js';
import { ApologyDto, OrderDto, PlaceOrderDto, SearchOrdersDto } from './orders.dto.js';
import { OrdersRepository } from './orders.repository.js';

// OrdersController calls these methods as plain methods. The decorators take effect on MCP requests only.
@Injectable()
export class OrdersService {
  constructor(
    private readonly orders: OrdersRepository,
    private readonly products: ProductsService,
  ) {}

  @Tool({ description: 'List orders, newest first', output: [OrderDto], annotations: { readOnlyHint: true } })
  search(query: SearchOrdersDto, @CurrentUser() user: User): Promise<OrderDto[]> {
    return this.orders.findVisibleTo(user, query);
  }

  @Resource('orders://{id}', { name: 'order', description: 'One order', mimeType: 'application/json' })
  async findOne(@Arg('id', ParseUUIDPipe) id: string, @CurrentUser() user: User): Promise<OrderDto> {
    const [order] = await this.orders.findVisibleTo(user, { idPrefix: id, limit: 1 });
    if (!order) throw new NotFoundException(`There is no order ${id}.`);
    return order;
  }

  @Tool({ description: 'Place an order', output: OrderDto, annotations: { destructiveHint: false } })
  async place({ items }: PlaceOrderDto, @CurrentUser() user: User): Promise<OrderDto> {
    const catalog = await this.products.catalog();
    let totalCents = 0;
    for (const { sku, quantity } of items) {
      const product = catalog.find((candidate) => candidate.sku === sku);
      if (!product) throw new BadRequestException(`There is no product with the SKU "${sku}".`);
      totalCents += product.priceCents * quantity;
    }
    return this.orders.insert(user.id, items, totalCents);
  }

  @Roles('support')
  @Tool({ description: 'Mark an order as shipped', output: OrderDto })
  async ship(@Arg('id', ParseUUIDPipe) id: string, @CurrentUser() user: User): Promise<OrderDto> {
    const shipped = await this.orders.markShipped(id);
    if (shipped) return shipped;
    const { status } = await this.findOne(id, user);
    throw new ConflictException(`Order ${id} is already ${status}.`);
  }

  @Roles('support')
  @Prompt({ description: 'Draft an apology to a customer' })
  async apology({ orderId, problem }: ApologyDto, @CurrentUser() user: User): Promise<string> {
    const order = await this.findOne(orderId, user);
    return `Write a short apology. What went wrong: ${problem}\nThe order: ${JSON.stringify(order)}`;
  }

  @Complete({ resource: 'orders://{id}', argument: 'id' })
  async suggestIds(idPrefix: string, context: McpContext): Promise<string[]> {
    if (/[^\da-f-]/i.test(idPrefix)) return [];
    const orders = await this.orders.findVisibleTo(context.user as User, { idPrefix, limit: 20 });
    return orders.map(({ id }) => id);
  }
}
