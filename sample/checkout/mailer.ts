import { Injectable } from '@nestjs/common';
import { dollars } from '../dollars.js';
import type { OrderDto } from '../orders/orders.dto.js';

/** Prints what a real shop would mail. */
@Injectable()
export class Mailer {
  sendReceipt({ id, totalCents }: OrderDto): void {
    console.log(`  Receipt: ${dollars(totalCents)} paid for order ${id}`);
  }
}
