import assert from 'node:assert/strict';
import { ORDER_VIEW } from '../orders/order.view.js';
import type { OrderDto } from '../orders/orders.dto.js';
import type { ProductDto } from '../products/products.dto.js';
import type { Visitor } from './visitor.js';

export interface Visitors {
  customer: Visitor;
  otherCustomer: Visitor;
  support: Visitor;
  impostor: Visitor;
}

/** Throws on a wrong answer, and returns what is worth showing. Customers are new in each step. */
export type Step = (visitors: Visitors) => Promise<unknown>;

export const orderBeans = (customer: Visitor): Promise<OrderDto> =>
  customer.call('orders_place', { items: [{ sku: 'beans', quantity: 2 }] });

export const basicSteps: Record<string, Step> = {
  'Service methods are listed as tools': async ({ support }) => {
    const names = (await support.mcp.listTools()).tools.map(({ name }) => name);
    assert.deepEqual(names.toSorted(), [
      'checkout',
      'orders_export',
      'orders_place',
      'orders_refund',
      'orders_search',
      'orders_ship',
      'orders_show',
      'products_search',
    ]);
    return names;
  },

  'A customer finds a product': async ({ customer }) => {
    const products = await customer.call<ProductDto[]>('products_search', { text: 'grinder' });
    assert.deepEqual(products, [{ sku: 'grinder', name: 'Hand grinder', priceCents: 6500 }]);
    return products;
  },

  'An order placed over MCP is there over REST': async ({ customer }) => {
    const order = await orderBeans(customer);
    assert.equal(order.totalCents, 4800);
    assert.deepEqual(await (await customer.rest('orders')).json(), [order]);
    return order;
  },

  "The DTO's rules stop a bad order, and tell the model what to fix": async ({ customer }) => {
    const message = await customer.callForError('orders_place', { items: [{ sku: 'beans', quantity: 0 }] });
    assert.match(message, /quantity/);
    assert.deepEqual(await customer.call('orders_search'), []);
    return message;
  },

  "The service's own exceptions reach the model": async ({ customer }) => {
    const message = await customer.callForError('orders_place', { items: [{ sku: 'tea', quantity: 1 }] });
    assert.match(message, /no product with the SKU "tea"/);
    return message;
  },

  'The catalog is a resource': async ({ customer }) => {
    const catalog = await customer.read('shop://catalog');
    const overRest: unknown = await (await customer.rest('products')).json();
    assert.deepEqual(catalog, overRest);
    return catalog;
  },

  'Each order is a resource, and its id completes': async ({ customer }) => {
    const order = await orderBeans(customer);
    assert.deepEqual(await customer.suggestOrderIds(order.id.slice(0, 4)), [order.id]);
    assert.deepEqual(await customer.read(`orders://${order.id}`), order);
    return `orders://${order.id}`;
  },

  'An order has a view for hosts with MCP Apps, and is plain data for others': async ({ customer }) => {
    const order = await orderBeans(customer);
    assert.deepEqual(await customer.call('orders_show', { id: order.id }), order);
    const [view] = (await customer.mcp.readResource({ uri: ORDER_VIEW })).contents;
    assert.ok(view && 'text' in view);
    assert.match(view.text, /<button>Order again/);
    return `${view.uri} is ${view.mimeType}`;
  },

  'Customers see only their own orders': async ({ customer, otherCustomer }) => {
    const order = await orderBeans(customer);
    assert.deepEqual(await customer.call('orders_search'), [order]);
    assert.deepEqual(await otherCustomer.call('orders_search'), []);
    assert.deepEqual(await otherCustomer.suggestOrderIds(''), []);
    await assert.rejects(otherCustomer.read(`orders://${order.id}`), /no order|not found/i);
    assert.equal((await otherCustomer.rest(`orders/${order.id}`)).status, 404);
    return 'Another customer finds nothing by search, completion, resource or REST.';
  },

  'The JWT guard refuses a bad token': async ({ impostor }) => {
    await assert.rejects(impostor.connect(), /401|unauthorized/i);
    assert.equal((await impostor.rest('orders')).status, 401);
    return 'HTTP 401 over MCP and REST.';
  },

  'The roles guard lets only support ship': async ({ customer, support }) => {
    const { id } = await orderBeans(customer);
    await assert.rejects(customer.call('orders_ship', { id }), /403|forbidden/i);
    assert.equal((await customer.rest(`orders/${id}/shipment`, { method: 'POST' })).status, 403);
    assert.equal((await support.call<OrderDto>('orders_ship', { id })).status, 'shipped');
    assert.match(await support.callForError('orders_ship', { id }), /already shipped/);
    return 'HTTP 403 for the customer. Support ships it, once.';
  },

  'Support gets a prompt filled from the database': async ({ customer, support }) => {
    const { id } = await orderBeans(customer);
    const request = { name: 'orders_apology', arguments: { orderId: id, problem: 'It is a week late.' } };
    const content = (await support.mcp.getPrompt(request)).messages[0]?.content;
    assert.ok(content?.type === 'text');
    assert.match(content.text, /a week late.*"totalCents":4800/s);
    return content.text;
  },
};
