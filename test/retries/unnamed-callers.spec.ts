import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Arg, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { OldClient } from '../legacy/old-client.js';
import { startApp, type TestApp } from '../support/app.js';
import { INLINE, TaskClient, YES } from '../tasks/harness.js';

let payments = 0;

@Injectable()
class Bank {
  @Tool({ name: 'pay', idempotencyKey: 'key' }) pay(@Arg('key') _key: string) {
    return `payment ${++payments}`;
  }
  @Task() @Tool({ name: 'statement' }) statement() {
    return 'Statement';
  }
  @Task() @Tool({ name: 'export', idempotencyKey: 'key' }) export(@Arg('key') key: string) {
    return key;
  }
  @Tool({ name: 'close', confirm: true }) close() {
    return 'Closed';
  }
}

let app: TestApp;
beforeAll(async () => (app = await startApp({ providers: [Bank], imports: [McpTasksModule.forRoot({})] })));
afterAll(() => app.close());

describe('15: the idempotency key of a caller who has no request.user', () => {
  let keys = 0;
  const payer =
    (header: string, key = String(++keys)) =>
    (value: string) =>
      app.wire.call('pay', { key }, { headers: { [header]: value } });

  it.each([
    ['x-user-id', ''],
    ['x-forwarded-user', ''],
    ['api-key', ''],
    ['x-api-key', ''],
    ['authorization', 'Basic '],
  ])('is their own where %s lasts', async (header, prefix) => {
    const pay = payer(header);
    const { text } = await pay(`${prefix}ann`);
    expect((await pay(`${prefix}bob`)).text).toBe(`payment ${payments}`);
    expect(text).toBe(`payment ${payments - 1}`);
    expect((await pay(`${prefix}ann`)).text).toBe(text);
  });

  it.each([
    ['cookie', 'session='],
    ['x-auth-token', ''],
    ['authorization', 'Bearer '],
  ])('neither runs again nor shows its result when %s has changed', async (header, prefix) => {
    const pay = payer(header);
    const { text } = await pay(`${prefix}old`);
    const { result } = await pay(`${prefix}renewed`);
    expect(result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('or credentials') }],
    });
    expect(text).toBe(`payment ${payments}`);
    expect((await pay(`${prefix}old`)).text).toBe(text);
  });

  it("does not lead to another's task after it has expired", async () => {
    const mcp = { limits: { idempotencyMs: 200 } };
    const brief = await startApp({ mcp, providers: [Bank], imports: [McpTasksModule.forRoot({})] });
    const start = (name: string) =>
      new TaskClient(brief, { cookie: `sid=${name}` }).start('export', { key: 'k' });
    try {
      await start('ann');
      // Each use renews the key, so its expiry cannot be polled for.
      await setTimeout(400);
      await expect(start('bob')).rejects.toThrow('started with other credentials');
    } finally {
      await brief.close();
    }
  });

  it('outlasts the cookies of a load balancer and of CSRF protection', async () => {
    const pay = payer('cookie');
    const { text } = await pay('AWSALB=1; XSRF-TOKEN=1; connect.sid=ann');
    expect((await pay('AWSALB=2; XSRF-TOKEN=2; connect.sid=ann')).text).toBe(text);
  });
});

describe.each(['cookie', 'x-user-id', 'x-forwarded-user', 'x-auth-token', 'api-key'])(
  'callers who have no request.user, and differ in %s',
  (header) => {
    let serial = 0;
    /** With what changes on each request. */
    const as = (name: string): Record<string, string> => {
      const cookie = `AWSALB=${++serial}; XSRF-TOKEN=${serial}`;
      const own = header === 'cookie' ? `${cookie}; connect.sid=${name}` : name;
      return { cookie, 'x-csrf-token': String(serial), [header]: own };
    };

    it('have their own tasks and questions', async () => {
      const taskId = await new TaskClient(app, as('ann')).start('statement');
      expect((await new TaskClient(app, as('bob')).get(taskId)).error.message).toContain('Task not found');
      expect((await new TaskClient(app, as('ann')).ended(taskId)).status).toBe('completed');

      const close = (name: string, more?: object) =>
        app.wire.send('tools/call', { name: 'close', ...more }, { headers: as(name), capabilities: INLINE });
      const answer = {
        requestState: (await close('ann')).result.requestState,
        inputResponses: { confirm: YES },
      };
      expect((await close('bob', answer)).error.code).toBe(-32602);
      expect((await close('ann', answer)).text).toBe('Closed');
    });

    it("cannot cancel or answer each other's calls with a 2025 session's id", async () => {
      const session = await new OldClient(app.url).initialize();
      const call = await session.with(as('ann')).begin('close');
      for (const other of [session, session.with(as('bob'))]) {
        await other.cancel(call);
        expect(await other.answer(call.first)).toBe(400);
      }
      await session.with(as('ann')).answer(call.first);
      expect((await call.rest()).text).toBe('Closed');
    });
  },
);
