import { Body, Controller, Param, Post, Req } from '@nestjs/common';
import { IsInt, IsString } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { OldClient, YES } from '../legacy/old-client.js';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { INLINE, TaskClient } from '../tasks/harness.js';
import { as, moduleWith, signIn } from './support.js';

class RefundDto {
  @IsInt() cents!: number;
}
class ChargeDto extends RefundDto {
  @IsString() key!: string;
}

describe.each(adapters)('a route whose middleware names the caller, on %s', (adapter) => {
  let app: TestApp;
  let done: string[];

  @Controller('orders/:id')
  class Orders {
    @Post('refund')
    @Tool({ confirm: (id: string, { cents }: RefundDto) => `Refund ${cents} on ${id}?` })
    refund(@Param('id') id: string, @Body() { cents }: RefundDto, @Req() { user }: any) {
      return done.push(`${user.id} ${id} ${cents}`);
    }
    @Post('charge') @Tool({ idempotencyKey: 'key' }) charge(
      @Body() { cents }: ChargeDto,
      @Req() { user }: any,
    ) {
      return done.push(`${user.id} ${cents}`);
    }
    @Post('export') @Task() @Tool() export(
      @Param('id') id: string,
      @Body() dto: RefundDto,
      @Req() request: any,
    ) {
      const { user, method, url, params, body } = request;
      return { id, dto, user, method, url, params, body };
    }
  }

  beforeAll(async () => {
    const routes = moduleWith({ controllers: [Orders] }, (consumer) =>
      consumer.apply(signIn).forRoutes(Orders),
    );
    app = await startApp({ adapter, imports: [routes, McpTasksModule.forRoot({})] });
  });
  beforeEach(() => (done = []));
  afterAll(() => app.close());

  const refund = { name: 'orders_refund', arguments: { id: '7', cents: 5 } };

  it('asks first, and takes the answer once, from that caller', async () => {
    const send = (user: string, more?: object) =>
      app.wire.send('tools/call', { ...refund, ...more }, { ...as(user), capabilities: INLINE });
    const { inputRequests, requestState } = (await send('ann')).result;
    expect(inputRequests.confirm.params.message).toBe('Refund 5 on 7?');
    const answer = { requestState, inputResponses: { confirm: YES } };
    expect((await send('bob', answer)).error.code).toBe(-32602);
    expect(done).toEqual([]);
    expect([(await send('ann', answer)).text, (await send('ann', answer)).text]).toEqual(['1', '1']);
    expect(done).toEqual(['ann 7 5']);
  });

  it("keeps each caller's idempotency keys", async () => {
    for (const user of ['ann', 'ann', 'bob'])
      await app.wire.call('orders_charge', { id: '7', cents: 5, key: 'k' }, as(user));
    expect(done).toEqual(['ann 5', 'bob 5']);
  });

  it('runs as a task that only its owner can read', async () => {
    const args = { id: '7', cents: 5 };
    await expect(new TaskClient(app).start('orders_export', args)).rejects.toThrow('Sign in');
    const ann = new TaskClient(app, as('ann').headers);
    const taskId = await ann.start('orders_export', args);
    expect((await ann.ended(taskId)).result.structuredContent).toEqual({
      ...{ id: '7', dto: { cents: 5 }, user: { id: 'ann' } },
      ...{ method: 'POST', url: '/orders/7/export', params: { id: '7' }, body: { cents: 5 } },
    });
    for (const headers of [{}, as('bob').headers])
      expect((await new TaskClient(app, headers).get(taskId)).error.message).toContain('Task not found');
  });

  it("takes a 2025-era client's answer when a load balancer's cookie or a CSRF token changes", async () => {
    const ann = await new OldClient(app.url).as('ann').initialize();
    const client = (serial: number, cookie = 'remember=1') =>
      ann.with({ cookie: `AWSALB=${serial}; ${cookie}`, 'x-csrf-token': String(serial) });
    const call = await client(1).open('tools/call', refund);
    const yes = { id: (await call.next()).id, result: YES };
    expect((await client(2, 'remember=2').fetch(yes)).status).toBe(400);
    expect((await client(3).fetch(yes)).status).toBe(202);
    expect((await call.rest()).text).toBe('1');
  });

  it('asks a 2025-era client', async () => {
    const stranger = await new OldClient(app.url).initialize();
    expect((await stranger.send('tools/call', refund)).status).toBe(401);
    const ann = await new OldClient(app.url).as('ann').initialize();
    const call = await ann.open('tools/call', refund);
    const question = await call.next();
    expect(question.params.message).toBe('Refund 5 on 7?');
    await ann.fetch({ id: question.id, result: YES });
    expect((await call.next()).result.content[0].text).toBe('1');
    expect(done).toEqual(['ann 7 5']);
  });
});
