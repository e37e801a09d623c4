import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module.js';
import { ProductsModule } from '../products/products.module.js';
import { OrderView } from './order.view.js';
import { OrdersController } from './orders.controller.js';
import { OrdersRepository } from './orders.repository.js';
import { OrdersService } from './orders.service.js';

@Module({
  imports: [DatabaseModule, ProductsModule],
  controllers: [OrdersController],
  providers: [OrdersService, OrdersRepository, OrderView],
  exports: [OrdersRepository],
})
export class OrdersModule {}
