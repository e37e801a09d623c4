import { Injectable } from '@nestjs/common';
import type { User } from '../auth/user.js';
import { Database } from '../database/database.js';
import type { OrderDto, OrderItemDto, RefundDto, SearchOrdersDto } from './orders.dto.js';

const COLUMNS =
  'id, customer_id AS "customerId", status, items, total_cents AS "totalCents", refunded_cents AS "refundedCents"';

// Every read has this condition: customers see their own orders, and support sees all.
const VISIBLE = '($1 OR customer_id = $2)';
const viewer = (user: User): unknown[] => [user.role === 'support', user.id];

@Injectable()
export class OrdersRepository {
  constructor(private readonly database: Database) {}

  findVisibleTo(user: User, filter: SearchOrdersDto & { idPrefix?: string }): Promise<OrderDto[]> {
    return this.database.query(
      `SELECT ${COLUMNS} FROM orders
       WHERE ${VISIBLE} AND status = coalesce($3, status) AND starts_with(id::text, lower($4))
       ORDER BY placed_at DESC, id LIMIT $5`,
      [...viewer(user), filter.status ?? null, filter.idPrefix ?? '', filter.limit],
    );
  }

  pageVisibleTo(user: User, afterId: string | undefined, limit: number): Promise<OrderDto[]> {
    return this.database.query(
      `SELECT ${COLUMNS} FROM orders WHERE ${VISIBLE} AND ($3::uuid IS NULL OR id > $3) ORDER BY id LIMIT $4`,
      [...viewer(user), afterId ?? null, limit],
    );
  }

  async insert(
    customerId: string,
    items: OrderItemDto[],
    totalCents: number,
    shipTo?: object,
  ): Promise<OrderDto> {
    const [order] = await this.database.query<OrderDto>(
      `INSERT INTO orders (customer_id, items, total_cents, ship_to)
       VALUES ($1, $2, $3, $4) RETURNING ${COLUMNS}`,
      [customerId, JSON.stringify(items), totalCents, shipTo ?? null],
    );
    return order!;
  }

  /** One statement checks and writes, so of two racing calls only one gets the order. */
  async markShipped(id: string): Promise<OrderDto | undefined> {
    const [order] = await this.database.query<OrderDto>(
      `UPDATE orders SET status = 'shipped' WHERE id = $1 AND status = 'placed' RETURNING ${COLUMNS}`,
      [id],
    );
    return order;
  }

  async addRefund({ orderId, amountCents }: RefundDto): Promise<OrderDto | undefined> {
    const [order] = await this.database.query<OrderDto>(
      `UPDATE orders SET refunded_cents = refunded_cents + $2
       WHERE id = $1 AND refunded_cents + $2 <= total_cents RETURNING ${COLUMNS}`,
      [orderId, amountCents],
    );
    return order;
  }
}
