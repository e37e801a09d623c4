import assert from 'node:assert/strict';
import type { OrderDto } from '../orders/orders.dto.js';
import { orderBeans, type Step } from './steps.js';
import type { Visitor } from './visitor.js';

const YES = { action: 'accept', content: { confirm: true } } as const;
const NO = { action: 'decline' } as const;
const ADDRESS = { action: 'accept', content: { street: '1 Harbour Road', city: 'Bergen' } } as const;
const CART = { items: [{ sku: 'grinder', quantity: 1 }] };

const paymentsOf = async (customer: Visitor): Promise<unknown> => (await customer.rest('payments')).json();

export const questionSteps: Record<string, Step> = {
  'A declined refund does nothing': async ({ customer, support }) => {
    const order = await orderBeans(customer);
    support.willAnswer(NO);
    const message = await support.callForError('orders_refund', { orderId: order.id, amountCents: 500 });
    assert.match(message, /did not confirm/);
    assert.deepEqual(await customer.call('orders_search'), [order]);
    return message;
  },

  'A confirmed refund that is sent twice refunds once': async ({ customer, support }) => {
    const { id } = await orderBeans(customer);
    support.willAnswer(YES);
    const order = await support.call<OrderDto>('orders_refund', { orderId: id, amountCents: 500 });
    assert.equal(order.refundedCents, 500);
    assert.deepEqual(await support.resend(), order);
    assert.deepEqual(await customer.call('orders_search'), [order]);
    return order;
  },

  'A checkout that is declined at the payment charges nothing': async ({ customer }) => {
    customer.willAnswer(ADDRESS, NO);
    const message = await customer.callForError('checkout', CART);
    assert.match(message, /cancelled/);
    assert.deepEqual(await paymentsOf(customer), []);
    assert.deepEqual(await customer.call('orders_search'), []);
    return message;
  },

  'A confirmed checkout that is sent twice charges once': async ({ customer }) => {
    customer.willAnswer(ADDRESS, YES);
    const order = await customer.call<OrderDto>('checkout', CART);
    assert.deepEqual(await customer.resend(), order);
    assert.deepEqual(await customer.call('orders_search'), [order]);
    const payments = await paymentsOf(customer);
    assert.deepEqual(payments, [{ amountCents: 6500 }]);
    return `Both requests got order ${order.id}. Payments: ${JSON.stringify(payments)}`;
  },
};
