import { Body, Controller, Param, Post, UseGuards, UseInterceptors } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { OldClient } from '../legacy/old-client.js';
import { adapters, type AppSetup, startApp, type TestApp } from '../support/app.js';
import { messagesOf } from '../support/wire.js';
import { TaskClient, YES } from '../tasks/harness.js';
import { answer, as, moduleWith, rewriting } from './support.js';

describe.each(adapters)("a route's task on %s", (adapter) => {
  let app: TestApp;
  let revoked: Set<string>;
  let guard: (request: any) => unknown;
  let intercept: (request: any) => unknown;
  const requestOf = (context) => context.switchToHttp().getRequest();

  @Controller('orders/:id')
  @UseGuards({ canActivate: (context) => guard(requestOf(context)) !== false })
  @UseInterceptors({ intercept: (context, next) => (intercept(requestOf(context)), next.handle()) })
  class Orders {
    @Post('close') @Task() @Tool() async close(@Param('id') id: string, context: ElicitContext) {
      return { id, closed: await context.confirm('sure', 'Close it?') };
    }
    @Post('export') @Task() @Tool() export(@Body('note') note: string) {
      return { note, margin: 'secret' };
    }
  }

  /** A token is a name and a serial number. */
  const userOf = ({ headers }) => ({ id: headers.authorization.split('.')[0] });
  const checkToken = (request, response, next) =>
    !request.headers.authorization || revoked.has(request.headers.authorization)
      ? answer(response, 401, 'Sign in', { 'WWW-Authenticate': 'Bearer' })
      : next();
  const signIn = (request, response, next) =>
    checkToken(request, response, () => ((request.user = userOf(request)), next()));
  const start = async (middleware: any[], configure?: AppSetup['configure']) => {
    const routes = moduleWith({ controllers: [Orders] }, (consumer) =>
      consumer.apply(...middleware).forRoutes(Orders),
    );
    app = await startApp({ adapter, imports: [routes, McpTasksModule.forRoot({})], configure });
  };
  const client = (token: string) => new TaskClient(app, as(token).headers);
  const order = { id: '7', note: 'n' };
  const exported = async (token: string) => await client(token).resultOf('orders_export', order);
  const hideMargin = (when: (request: any) => unknown) =>
    rewriting('/orders', (text, _response, request) => (when(request) ? text.replace('secret', '') : text));
  /** Lets the call through, and answers every later request. */
  const after = (status: number) => {
    let calls = 0;
    return (_request, response, next) => (calls++ ? answer(response, status, 'Not again') : next());
  };

  beforeEach(() => {
    revoked = new Set();
    guard = intercept = () => {};
  });
  afterEach(() => app.close());

  it.each([
    ['names the caller', signIn, () => {}],
    ['names nobody', checkToken, () => {}],
    ['only checks for revocation', checkToken, (request) => (request.user = userOf(request))],
  ])('is closed to a revoked token where middleware %s', async (_name, middleware, naming) => {
    await start([middleware]);
    guard = naming;
    const ann = client('ann.1');
    const [open, done] = [
      await ann.start('orders_close', { id: '7' }),
      await ann.start('orders_export', order),
    ];
    await ann.asking(open, 'sure');
    await ann.ended(done);
    const unseen = await ann.start('orders_close', { id: '8' });
    revoked.add('ann.1');
    const refusals = [await ann.get(done), await ann.update(open, { sure: YES }), await ann.cancel(open)];
    await expect(ann.asking(unseen, 'sure')).rejects.toThrow('Sign in');
    for (const { status, headers } of refusals)
      expect([status, headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    revoked.clear();
    expect((await ann.get(open)).result.status).toBe('input_required');
  });

  it("is not carried on by a 2025-era client's answer with a revoked token", async () => {
    await start([signIn]);
    const ann = await new OldClient(app.url).as('ann.1').initialize();
    const call = await ann.open('tools/call', { name: 'orders_close', arguments: { id: '7' } });
    const { id } = await call.next();
    revoked.add('ann.1');
    await ann.fetch({ id, result: YES });
    expect((await call.rest()).error.message).toBe('Sign in');
  });

  it('ends a check with a status that is no success', async () => {
    const statuses: number[] = [];
    const note = (_request, response, next) => (
      response.on('finish', () => statuses.push(response.statusCode)),
      next()
    );
    await start([note, signIn]);
    await exported('ann.1');
    expect([...new Set(statuses)]).toEqual([202, 304]);
  });

  it('is closed to a revoked token that middleware takes for a guest', async () => {
    await start([
      (request, _response, next) => {
        request.user = revoked.has(request.headers.authorization) ? { id: 'guest' } : userOf(request);
        next();
      },
    ]);
    const taskId = await client('ann.1').start('orders_export', order);
    revoked.add('ann.1');
    expect((await client('ann.1').get(taskId)).error.message).toContain('Task not found');
  });

  it("stays its owner's when the token is refreshed, also if a guard renames them", async () => {
    await start([signIn]);
    guard = (request) => (request.user = { id: `member-${request.user.id}` });
    const taskId = await client('ann.1').start('orders_close', { id: '7' });
    revoked.add('ann.1');
    await client('ann.2').asking(taskId, 'sure');
    expect((await client('bob.1').cancel(taskId)).error.message).toContain('Task not found');
    await client('ann.2').update(taskId, { sure: YES });
    expect((await client('ann.2').ended(taskId)).result.structuredContent).toEqual({ id: '7', closed: true });
  });

  it('is judged once for polls that show nothing new, with the arguments that were sent', async () => {
    const seen: string[] = [];
    await start([signIn, (request, _response, next) => (seen.push(request.originalUrl), next())]);
    guard = ({ params }) => (params.id = 'changed');
    const ann = client('ann.1');
    const taskId = await ann.start('orders_close', { id: '7' });
    await ann.asking(taskId, 'sure');
    const before = seen.length;
    for (let poll = 0; poll < 5; poll++) await ann.get(taskId);
    expect(seen).toEqual(Array(before).fill('/orders/7/close'));
  });

  it.each([404, 409, 429])(
    'can be read when middleware that follows the sign-in answers %i',
    async (status) => {
      await start([signIn, after(status)]);
      expect((await exported('ann.1')).structuredContent).toEqual({ note: 'n', margin: 'secret' });
    },
  );

  it.each([
    [429, 429],
    [404, 403],
    [202, 403],
    [500, 500],
  ])('cannot be read past middleware that answers %i before the sign-in', async (status, expected) => {
    await start([after(status), signIn]);
    const taskId = await client('ann.1').start('orders_export', order);
    expect((await client('ann.1').get(taskId)).status).toBe(expected);
  });

  it('shows idempotency middleware a new key each time', async () => {
    const keys = new Set([undefined]);
    const once = ({ headers }, response, next) =>
      keys.has(headers['idempotency-key'])
        ? answer(response, 403, 'Needs a new key')
        : (keys.add(headers['idempotency-key']), next());
    await start([once, signIn]);
    const first = new TaskClient(app, { authorization: 'ann.1', 'idempotency-key': 'k' });
    const taskId = await first.start('orders_export', order);
    for (const reader of [first, client('ann.1')])
      expect((await reader.ended(taskId)).status).toBe('completed');
  });

  it('is redacted for the user whom the guards named', async () => {
    await start(
      [checkToken],
      hideMargin(({ user }) => user?.id === 'guest'),
    );
    guard = (request) => (request.user = userOf(request));
    expect((await exported('guest.1')).structuredContent.margin).toBe('');
    expect((await exported('ann.1')).structuredContent.margin).toBe('secret');
  });

  it("is redacted by the methods of middleware's user", async () => {
    const withMethod = (request, _response, next) => ((request.user.isOutsider = () => true), next());
    await start(
      [signIn, withMethod],
      hideMargin(({ user }) => user.isOutsider?.()),
    );
    expect((await exported('ann.1')).structuredContent.margin).toBe('');
  });

  it.each(['a guard', 'an interceptor'])('is withheld if the redaction reads what %s left', async (who) => {
    await start(
      [signIn],
      hideMargin(({ outsider }) => outsider),
    );
    const mark = (request) => (request.outsider = true);
    if (who === 'a guard') guard = mark;
    else intercept = mark;
    const inline = await app.wire.call('orders_export', order, as('ann.1'));
    expect(inline.result.structuredContent.margin).toBe('');
    const result = await exported('ann.1');
    expect([result.isError, JSON.stringify(result).includes('secret')]).toEqual([true, false]);
    expect(result.content[0].text).toContain('The tool ran');
    expect(app.logs.join()).toContain('request.outsider');
  });

  it("is withheld if the redaction reads what a guard put into middleware's object", async () => {
    const contextOf = (request) => request.context ?? request.raw.context;
    await start(
      [signIn, (request, _response, next) => ((request.context = {}), next())],
      hideMargin((request) => contextOf(request).outsider),
    );
    guard = (request) => (contextOf(request).outsider = true);
    expect(JSON.stringify(await exported('ann.1'))).not.toContain('secret');
    expect(app.logs.join()).toContain('context.outsider');
  });

  it('is withheld if the redaction can no longer be reached', async () => {
    await start(
      [signIn, after(404)],
      hideMargin(() => true),
    );
    const result = await exported('ann.1');
    expect([result.isError, JSON.stringify(result).includes('secret')]).toEqual([true, false]);
  });

  it('is redacted in notifications', async () => {
    await start(
      [signIn],
      hideMargin(() => true),
    );
    const ann = client('ann.1');
    const taskId = await ann.start('orders_export', order);
    const leaving = new AbortController();
    const stream = await ann.wire.open(
      'subscriptions/listen',
      { notifications: { taskIds: [taskId] } },
      { signal: leaving.signal },
    );
    let result;
    for await (const { params } of messagesOf(stream)) if ((result = params.result)) break;
    leaving.abort();
    expect(result.structuredContent).toEqual({ note: 'n', margin: '' });
  });
});
