import { Module } from '@nestjs/common';
import { OrdersModule } from '../orders/orders.module.js';
import { ExportsService } from './exports.service.js';

@Module({ imports: [OrdersModule], providers: [ExportsService] })
export class ExportsModule {}
