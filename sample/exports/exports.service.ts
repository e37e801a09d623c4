import { setTimeout } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Tool } from 'nest-mcp-kit';
import { Task, TaskContext } from 'nest-mcp-kit/tasks';
import { CurrentUser } from '../auth/current-user.decorator.js';
import type { User } from '../auth/user.js';
import { OrdersRepository } from '../orders/orders.repository.js';

const COLUMNS = ['id', 'status', 'totalCents', 'refundedCents'] as const;
const PAGE_SIZE = 100;
/** Between pages, so that an export leaves the database to the customers. */
const PAUSE_MS = 500;

@Injectable()
export class ExportsService {
  private readonly logger = new Logger(ExportsService.name);

  constructor(private readonly orders: OrdersRepository) {}

  // It only reads, so another instance may start it again if this one dies.
  @Task({ resumable: true, pollIntervalMs: 200 })
  @Tool({ name: 'orders_export', description: 'Export orders as CSV', annotations: { readOnlyHint: true } })
  async toCsv(@CurrentUser() user: User, ctx: TaskContext): Promise<string> {
    this.logger.log(`Exporting for ${ctx.taskId ? `task ${ctx.taskId}` : 'a waiting client'}`);
    const rows: string[] = [];
    let page = await this.orders.pageVisibleTo(user, undefined, PAGE_SIZE);
    while (page.length > 0) {
      rows.push(...page.map((order) => COLUMNS.map((column) => order[column]).join()));
      ctx.progress(rows.length, undefined, `Orders exported: ${rows.length}`);
      await setTimeout(PAUSE_MS, undefined, { signal: ctx.signal });
      page = await this.orders.pageVisibleTo(user, page.at(-1)?.id, PAGE_SIZE);
    }
    return [COLUMNS.join(), ...rows].join('\n');
  }
}
