import { Test } from '@nestjs/testing';
import { createMcpTestClient } from 'nest-mcp-kit/testing';
import { TokensService } from './auth/tokens.service.js';
import { Mailer } from './checkout/mailer.js';
import { PaymentsService } from './checkout/payments.service.js';

const CART = { items: [{ sku: 'beans', quantity: 2 }] };
const ADDRESS = { street: '1 Harbour Road', city: 'Bergen' };

describe('the sample shop', () => {
  const mailer = { sendReceipt: jest.fn() };
  let app;
  let anonymous;
  let support;
  let user;
  let customer;

  // A real token, so that the shop's own guards run.
  const signIn = (user) =>
    anonymous.with({ headers: { Authorization: `Bearer ${app.get(TokensService).issue(user)}` } });
  const placeOrder = async () => (await customer.callTool('orders_place', CART)).structuredContent;
  const ordersOf = async (client) => (await client.callTool('orders_search')).structuredContent;

  beforeAll(async () => {
    // The embedded database and no Redis, whatever the shell has set. AppModule reads these as it loads.
    Object.assign(process.env, { DATABASE_URL: '', REDIS_URL: '' });
    const { AppModule } = await import('./app.module.js');
    const module = await Test.createTestingModule({ imports: [AppModule] })
      .overrideProvider(Mailer)
      .useValue(mailer)
      .compile();
    app = module.createNestApplication();
    anonymous = await createMcpTestClient(app);
    support = signIn({ id: 'support-1', role: 'support' });
  });

  beforeEach(() => {
    mailer.sendReceipt.mockClear();
    user = { id: crypto.randomUUID(), role: 'customer' };
    customer = signIn(user);
  });

  afterAll(() => app.close());

  it('keeps the catalogue that its clients know', async () => {
    expect(await support.catalog()).toMatchSnapshot();
  });

  it("refuses a token that is not the shop's", async () => {
    const impostor = anonymous.with({ headers: { Authorization: 'Bearer forged' } });
    await expect(impostor.callTool('orders_search')).rejects.toMatchObject({ status: 401 });
  });

  it('shows customers only their own orders', async () => {
    const order = await placeOrder();
    const other = signIn({ id: 'customer-1', role: 'customer' });
    expect(await ordersOf(customer)).toEqual([order]);
    expect(await ordersOf(other)).toEqual([expect.objectContaining({ customerId: 'customer-1' })]);
    await expect(other.readResource(`orders://${order.id}`)).rejects.toThrow(/no order|not found/i);
  });

  it('tells the model what is wrong with an order', async () => {
    const result = await customer.callTool('orders_place', { items: [{ sku: 'beans', quantity: 0 }] });
    expect(result).toMatchObject({ isError: true, text: expect.stringContaining('quantity') });
    expect(await ordersOf(customer)).toEqual([]);
  });

  it('completes the id of an order, and reads it', async () => {
    const order = await placeOrder();
    expect(await customer.complete({ resource: 'orders://{id}', argument: 'id' }, '')).toEqual([order.id]);
    const { contents } = await customer.readResource(`orders://${order.id}`);
    expect(JSON.parse(contents[0].text)).toEqual(order);
  });

  it('lets only support ship', async () => {
    const { id } = await placeOrder();
    await expect(customer.callTool('orders_ship', { id })).rejects.toMatchObject({ status: 403 });
    expect((await support.callTool('orders_ship', { id })).structuredContent.status).toBe('shipped');
  });

  it('refunds only after a yes, and once however often it is sent', async () => {
    const refund = { orderId: (await placeOrder()).id, amountCents: 500 };
    const declined = await support.callTool('orders_refund', refund, { answers: { confirm: false } });
    expect(declined).toMatchObject({
      isError: true,
      questions: [{ message: `Refund $5.00 of order ${refund.orderId}?` }],
    });

    await support.callTool('orders_refund', refund, { answers: { confirm: true }, replay: true });
    expect(await ordersOf(customer)).toMatchObject([{ refundedCents: 500 }]);
  });

  it.each([{ replay: true }, { protocolVersion: '2025-11-25' }])(
    'checks out once with %j',
    async (options) => {
      const result = await customer
        .with(options)
        .callTool('checkout', CART, { answers: { address: ADDRESS, payment: true } });
      expect(result.questions.map(({ message }) => message)).toEqual([
        'Where should we ship it?',
        'Pay $48.00?',
      ]);
      expect(await app.get(PaymentsService).madeBy(user)).toEqual([{ amountCents: 4800 }]);
      expect(await ordersOf(support)).toContainEqual(result.structuredContent);
      expect(mailer.sendReceipt).toHaveBeenCalledTimes(1);
    },
  );

  it('charges nothing when the payment is declined', async () => {
    const result = await customer.callTool('checkout', CART, {
      answers: { address: ADDRESS, payment: 'decline' },
    });
    expect(result.text).toMatch(/cancelled/);
    expect(await app.get(PaymentsService).madeBy(user)).toEqual([]);
    expect(mailer.sendReceipt).not.toHaveBeenCalled();
  });

  it('exports orders in a task', async () => {
    const { id } = await placeOrder();
    expect(await customer.callTool('orders_export')).toMatchObject({
      taskId: expect.any(String),
      text: `id,status,totalCents,refundedCents\n${id},placed,4800,0`,
    });
  });
});
