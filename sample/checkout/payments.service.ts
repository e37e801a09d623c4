import { Injectable } from '@nestjs/common';
import type { User } from '../auth/user.js';
import { Database } from '../database/database.js';

export interface Payment {
  amountCents: number;
}

/** A ledger in the place of a payment provider, to which a real shop would pass the idempotency key. */
@Injectable()
export class PaymentsService {
  constructor(private readonly database: Database) {}

  async charge(user: User, amountCents: number, idempotencyKey: string): Promise<void> {
    await this.database.query('INSERT INTO payments VALUES ($1, $2, $3)', [
      idempotencyKey,
      user.id,
      amountCents,
    ]);
  }

  madeBy(user: User): Promise<Payment[]> {
    return this.database.query('SELECT amount_cents AS "amountCents" FROM payments WHERE customer_id = $1', [
      user.id,
    ]);
  }
}
