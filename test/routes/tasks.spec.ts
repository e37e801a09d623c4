import { Body, Controller, Param, Post, UseGuards, UseInterceptors } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { Recorder } from '../audit/bank.js';
import { OldClient } from '../legacy/old-client.js';
import { adapters, type AppSetup, startApp, type TestApp } from '../support/app.js';
import { messagesOf } from '../support/wire.js';
import { TaskClient, YES } from '../tasks/harness.js';
import { answer, as, moduleWith, rewriting } from './support.js';

describe.each(adapters)("a route's task on %s", (adapter) => {
  let app: TestApp;
  let audit: Recorder;
  let revoked: Set<string>;
  let guard: (request: any, response: any) => unknown;
  let intercept: (request: any) => unknown;
  const requestOf = (context) => context.switchToHttp().getRequest();

  @Controller('orders/:id')
  @UseGuards({
    canActivate: (context) => guard(requestOf(context), context.switchToHttp().getResponse()) !== false,
  })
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
    const imports = [routes, McpTasksModule.forRoot({})];
    app = await startApp({ adapter, imports, providers: [audit.provider], configure });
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

  const listen = async (token: string, ...taskIds: string[]) =>
    messagesOf(await client(token).wire.open('subscriptions/listen', { notifications: { taskIds } }));
  async function nextWith(key: string, stream: AsyncGenerator<any>) {
    for (;;) {
      const { params } = (await stream.next()).value;
      if (params[key]) return params;
    }
  }

  beforeEach(() => {
    audit = new Recorder();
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

  it.each([
    ['sets only a tenant', (request) => (request.tenant = 'acme'), () => {}],
    [
      'also swaps every token for one of its own',
      (request) => ((request.tenant = 'acme'), (request.headers.authorization = 'service')),
      () => {},
    ],
    [
      'leaves the naming to a guard',
      (request, response) => ((response.locals ?? request).account = userOf(request)),
      (request, response) => (request.user = (response.locals ?? request.raw).account),
    ],
  ])('is open to its owner alone where middleware %s', async (_name, mark, naming) => {
    await start([checkToken, (request, response, next) => (mark(request, response), next())]);
    guard = naming;
    const taskId = await client('ann.1').start('orders_export', order);
    expect((await client('ann.1').ended(taskId)).status).toBe('completed');
    expect((await client('bob.1').get(taskId)).error.message).toContain('Task not found');
    expect(audit.events.at(-1)).toMatchObject({ method: 'tasks/get', outcome: 'denied' });
  });

  it("is closed to another user who comes with the same gateway's key", async () => {
    await start([
      (request, _response, next) => ((request.user = { id: request.headers['x-member'] }), next()),
    ]);
    const [ann, bob] = ['ann', 'bob'].map(
      (member) => new TaskClient(app, { 'x-api-key': 'gateway', 'x-member': member }),
    );
    const taskId = await ann.start('orders_close', { id: '7' });
    await ann.asking(taskId, 'sure');
    expect((await bob.get(taskId)).error?.message).toContain('Task not found');
    expect(audit.events.at(-1)).toMatchObject({ method: 'tasks/get', outcome: 'denied' });
  });

  it('is judged once for polls that show nothing new, with the arguments that were sent', async () => {
    const seen: string[] = [];
    await start([signIn, (request, _response, next) => (seen.push(request.originalUrl), next())]);
    guard = ({ params }) => (params.id = 'changed');
    const ann = client('ann.1');
    const taskId = await ann.start('orders_close', { id: '7' });
    await ann.asking(taskId, 'sure');
    const before = seen.length;
    for (let poll = 0; poll < 5; poll++)
      await new TaskClient(app, { authorization: 'ann.1', 'x-request-id': `${poll}` }).get(taskId);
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
    const stream = await listen('ann.1', await client('ann.1').start('orders_export', order));
    expect((await nextWith('result', stream)).result.structuredContent).toEqual({ note: 'n', margin: '' });
  });

  it('is redacted by its own `res.locals` on a stream that has shown another task', async () => {
    const trust = ({ originalUrl }, { locals }, next) => {
      if (locals && originalUrl.includes('/8/')) locals.trusted = true;
      next();
    };
    await start(
      [signIn, trust],
      rewriting('/orders', (text, { locals }) => (locals?.trusted ? text : text.replace('secret', ''))),
    );
    const ann = client('ann.1');
    const taskIds = [await ann.start('orders_close', { id: '8' }), await ann.start('orders_export', order)];
    const stream = await listen('ann.1', ...taskIds);
    expect((await nextWith('result', stream)).result.structuredContent.margin).toBe('');
  });

  describe('that a client listens to', () => {
    let refusals: number[];
    let stream: AsyncGenerator<any>;
    let cancel: () => Promise<unknown>;
    beforeEach(async () => {
      refusals = [];
      const refuseListener = ({ headers }, response, next) =>
        headers.authorization === 'ann.1' && refusals[0] ? answer(response, refusals.shift()!, 'No') : next();
      await start([refuseListener, signIn]);
      const taskId = await client('ann.1').start('orders_close', { id: '7' });
      stream = await listen('ann.1', taskId);
      await nextWith('inputRequests', stream);
      cancel = () => client('ann.2').cancel(taskId);
    });

    it('has its end announced after a rate limit', async () => {
      refusals.push(429);
      await cancel();
      expect((await stream.next()).value.params.status).toBe('cancelled');
    });

    it('ends the stream of a listener who is refused', async () => {
      refusals.push(401);
      await cancel();
      expect((await stream.next()).value.result.resultType).toBe('complete');
    });
  });
});
