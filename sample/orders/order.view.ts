import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { AppResource } from 'nest-mcp-kit/apps';

export const ORDER_VIEW = 'ui://shop/order';

@Injectable()
export class OrderView {
  // The same page for everyone: the host hands it the order. With no `csp`, it cannot reach the network.
  @AppResource(ORDER_VIEW, { name: 'order_view', description: 'Shows one order', prefersBorder: true })
  html(): Promise<string> {
    return readFile(join(__dirname, 'order.view.html'), 'utf8');
  }
}
