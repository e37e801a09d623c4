import 'reflect-metadata';
import { AppModule } from '../../sample/app.module.js';
import { OrdersRepository } from '../../sample/orders/orders.repository.js';
import { startApp } from '../support/app.js';
import { announce } from '../support/instance.js';

// The sample, an empty page on its origin for the host to run in, and an order that no product would allow.
void startApp({
  mcp: false,
  imports: [AppModule],
  configure: (app) => app.use('/host', (_request, response) => response.send('<!doctype html><body></body>')),
}).then(async (shop) => {
  await shop.app.get(OrdersRepository).insert('prankster', [{ sku: process.env.ODD_SKU!, quantity: 1 }], 100);
  announce(shop);
});
