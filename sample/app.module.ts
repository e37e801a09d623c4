import { Module, ValidationPipe } from '@nestjs/common';
import { APP_PIPE } from '@nestjs/core';
import { McpModule } from 'nest-mcp-kit';
import { AuthModule } from './auth/auth.module.js';
import { OrdersModule } from './orders/orders.module.js';
import { ProductsModule } from './products/products.module.js';

@Module({
  imports: [
    // This import and the decorators on the two services are all that MCP adds to the REST backend.
    McpModule.forRoot({
      name: 'shop',
      version: '1.0.0',
      instructions: 'A coffee shop. Find a SKU with products_search before ordering. Amounts are in cents.',
    }),
    AuthModule,
    ProductsModule,
    OrdersModule,
  ],
  providers: [{ provide: APP_PIPE, useValue: new ValidationPipe({ whitelist: true, transform: true }) }],
})
export class AppModule {}
