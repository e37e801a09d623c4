import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { ProductsModule } from '../products/products.module.js';
import { CheckoutService } from './checkout.service.js';
import { Mailer } from './mailer.js';
import { PaymentsController } from './payments.controller.js';
import { PaymentsService } from './payments.service.js';

@Module({
  imports: [DatabaseModule, OrdersModule, ProductsModule],
  controllers: [PaymentsController],
  providers: [CheckoutService, PaymentsService, Mailer],
})
export class CheckoutModule {}
