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
  @Tool({ name: 'close', confirm: true }) close() {
    return 'Closed';
  }
}

let app: TestApp;
beforeAll(async () => (app = await startApp({ providers: [Bank], imports: [McpTasksModule.forRoot({})] })));
afterAll(() => app.close());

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

    it('have their own idempotency keys', async () => {
      const pay = async (name: string) =>
        (await app.wire.call('pay', { key: '1' }, { headers: as(name) })).text;
      const first = await pay('ann');
      expect(await pay('bob')).not.toBe(first);
      expect(await pay('ann')).toBe(first);
    });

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
