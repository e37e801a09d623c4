import { Module, ValidationPipe } from '@nestjs/common';
import { APP_PIPE } from '@nestjs/core';
import { McpModule } from 'nest-mcp-kit';
import { McpAppsModule } from 'nest-mcp-kit/apps';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import { AuthModule } from './auth/auth.module.js';
import { CheckoutModule } from './checkout/checkout.module.js';
import { ExportsModule } from './exports/exports.module.js';
import { HealthModule } from './health/health.module.js';
import { OrdersModule } from './orders/orders.module.js';
import { ProductsModule } from './products/products.module.js';

const { REDIS_URL, MCP_SECRET } = process.env;

@Module({
  imports: [
    // These imports and the decorators on the services are all that MCP adds to the REST backend.
    McpModule.forRoot({
      name: 'shop',
      version: '1.0.0',
      instructions: 'A coffee shop. Find a SKU with products_search before ordering. Amounts are in cents.',
      secret: MCP_SECRET || undefined,
    }),
    McpTasksModule.forRoot(),
    McpAppsModule.forRoot(),
    // Instances that share a secret and a Redis share rounds of questions, tasks and notifications.
    ...(REDIS_URL ? [McpRedisModule.forRoot({ url: REDIS_URL })] : []),
    AuthModule,
    ProductsModule,
    OrdersModule,
    CheckoutModule,
    ExportsModule,
    HealthModule,
  ],
  providers: [{ provide: APP_PIPE, useValue: new ValidationPipe({ whitelist: true, transform: true }) }],
})
export class AppModule {}
