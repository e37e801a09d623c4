import { ConflictException, Injectable, NotFoundException, ParseUUIDPipe } from '@nestjs/common';
import { Arg, Complete, McpContext, McpNotifier, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { AppTool } from 'nest-mcp-kit/apps';
import { CurrentUser } from '../auth/current-user.decorator.js';
import { Roles } from '../auth/roles.decorator.js';
import type { User } from '../auth/user.js';
import { dollars } from '../dollars.js';
import { ProductsService } from '../products/products.service.js';
import { ORDER_VIEW } from './order.view.js';
import { ApologyDto, OrderDto, PlaceOrderDto, RefundDto, SearchOrdersDto } from './orders.dto.js';
import { OrdersRepository } from './orders.repository.js';

// OrdersController calls these methods as plain methods. The decorators take effect on MCP requests only.
@Injectable()
export class OrdersService {
  constructor(
    private readonly orders: OrdersRepository,
    private readonly products: ProductsService,
    private readonly notifier: McpNotifier,
  ) {}

  @Tool({ description: 'List orders, newest first', output: [OrderDto], annotations: { readOnlyHint: true } })
  search(query: SearchOrdersDto, @CurrentUser() user: User): Promise<OrderDto[]> {
    return this.orders.findVisibleTo(user, query);
  }

  @AppTool({
    name: 'orders_show',
    description: 'Show one order',
    output: OrderDto,
    annotations: { readOnlyHint: true },
    resourceUri: ORDER_VIEW,
  })
  @Resource('orders://{id}', { name: 'order', description: 'One order', mimeType: 'application/json' })
  async findOne(@Arg('id', ParseUUIDPipe) id: string, @CurrentUser() user: User): Promise<OrderDto> {
    const [order] = await this.orders.findVisibleTo(user, { idPrefix: id, limit: 1 });
    if (!order) throw new NotFoundException(`There is no order ${id}.`);
    return order;
  }

  @Tool({ description: 'Place an order', output: OrderDto, annotations: { destructiveHint: false } })
  async place({ items }: PlaceOrderDto, @CurrentUser() user: User): Promise<OrderDto> {
    return this.orders.insert(user.id, items, await this.products.totalCents(items));
  }

  @Roles('support')
  @Tool({ description: 'Mark an order as shipped', output: OrderDto })
  async ship(@Arg('id', ParseUUIDPipe) id: string, @CurrentUser() user: User): Promise<OrderDto> {
    const shipped = await this.orders.markShipped(id);
    if (shipped) return this.announce(shipped);
    const { status } = await this.findOne(id, user);
    throw new ConflictException(`Order ${id} is already ${status}.`);
  }

  // The user is asked after the guards and validation. The method knows nothing of it, and REST is not asked.
  @Roles('support')
  @Tool({
    description: 'Refund part or all of an order',
    output: OrderDto,
    confirm: ({ orderId, amountCents }: RefundDto) => `Refund ${dollars(amountCents)} of order ${orderId}?`,
  })
  async refund(request: RefundDto, @CurrentUser() user: User): Promise<OrderDto> {
    const refunded = await this.orders.addRefund(request);
    if (refunded) return this.announce(refunded);
    const { totalCents, refundedCents } = await this.findOne(request.orderId, user);
    throw new ConflictException(`Only ${dollars(totalCents - refundedCents)} is left to refund.`);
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

  /** Tells the order's subscribers on every instance, whether the change came over MCP or REST. */
  private async announce(order: OrderDto): Promise<OrderDto> {
    await this.notifier.resourceUpdated(`orders://${order.id}`);
    return order;
  }
}
