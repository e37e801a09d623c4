import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Arg, ElicitContext, McpContext, McpError, Resource, Tool, ToolResult } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { useApp } from '../protocol/fixture.js';
import { bootError, startApp } from '../support/app.js';
import { until } from '../support/until.js';
import { messagesOf } from '../support/wire.js';

let script: (ctx: ElicitContext) => unknown;

@Injectable()
class Desk {
  @Tool({ name: 'run' })
  run(ctx: ElicitContext) {
    return script(ctx);
  }

  @Task()
  @Tool({ name: 'job' })
  job(ctx: ElicitContext) {
    return script(ctx);
  }

  @Tool({ name: 'route' })
  route(
    @Arg('region', { header: 'Region', optional: true }) region: string,
    @Arg('shard', { header: 'Shard', optional: true, type: { type: 'integer' } }) shard: number,
  ) {
    return { region, shard };
  }
}

@Injectable()
class ChattyGuard implements CanActivate {
  constructor(private readonly ctx: McpContext) {}

  canActivate(context: ExecutionContext) {
    const { headers, body } = context.switchToHttp().getRequest();
    if (headers['x-region']) body.region = headers['x-region'];
    if (headers['x-chatty']) {
      this.ctx.log('info', 'Checking');
      this.ctx.progress(1);
    }
    return true;
  }
}

const t = useApp({
  imports: [McpTasksModule.forRoot({})],
  providers: [Desk],
  mcp: { guards: [ChattyGuard] },
});
const meta = { progressToken: 'p', 'io.modelcontextprotocol/logLevel': 'debug' };
const run = (next: typeof script) => {
  script = next;
  return t.wire.call('run', {}, { meta });
};
const fail = (error: Error) => () => Promise.reject(error);

describe('notifications', () => {
  it('sends no progress or total that is not a number in JSON', async () => {
    const { notifications } = await run((ctx) => {
      ctx.progress(1, NaN);
      ctx.progress(Infinity, 3);
      ctx.progress(2, 3);
    });
    expect(notifications.map(({ params }) => params)).toEqual([
      { progressToken: 'p', progress: 1 },
      { progressToken: 'p', progress: 2, total: 3 },
    ]);
  });

  it('opens a subscription with its acknowledgement, whatever a guard reports', async () => {
    const wire = t.wire.with({ meta, headers: { 'x-chatty': 'yes' } });
    expect((await wire.send('tools/list')).notifications).toHaveLength(2);
    const stream = messagesOf(await wire.open('subscriptions/listen', { notifications: {} }));
    expect((await stream.next()).value.method).toBe('notifications/subscriptions/acknowledged');
    await stream.return(undefined);
  });
});

describe('error codes', () => {
  it.each([
    [-32000, -32603],
    [-32002, -32603],
    [-32042, -32603],
    [-32099, -32603],
    [1.5, -32603],
    [-32021, -32021],
    [-32602, -32602],
    [1001, 1001],
  ])("sends an app's %s as %s", async (thrown, code) => {
    const { error } = await run(fail(new McpError(thrown, 'No.', { why: 1 })));
    expect(error).toEqual({ code, message: 'No.', data: { why: 1 } });
  });

  it('replaces a reserved code in a failed task too', async () => {
    script = fail(new McpError(-32050, 'No.'));
    const wire = t.wire.with({ capabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } } });
    const { taskId } = (await wire.call('job')).result;
    const error = await until(async () => (await wire.send('tasks/get', { taskId })).result.error);
    expect(error).toEqual({ code: -32603, message: 'No.' });
  });

  it("does not pass on another library's McpError from a step", async () => {
    const upstream = Object.assign(new Error('ledger.internal is down'), { name: 'McpError', code: -32001 });
    const { text } = await run((ctx) => ctx.once('call', fail(upstream)));
    expect(text).toMatch(/^Internal error\. Reference: \S+$/);
  });

  it('names the missing version header where no older revision is served', async () => {
    const app = await startApp({ mcp: { legacy: false } });
    const headers = { 'mcp-protocol-version': undefined };
    const reply = await app.wire.send('tools/list', { _meta: undefined }, { headers });
    await app.close();
    expect(reply).toMatchObject({ status: 400, error: { code: -32020 } });
  });
});

describe('Mcp-Param headers', () => {
  it('are compared with what was sent, not with what a guard made of it', async () => {
    const call = (args: object, header?: string) =>
      t.wire.call('route', args, { headers: { 'x-region': 'eu', 'mcp-param-region': header } });
    expect((await call({})).result.structuredContent).toEqual({ region: 'eu' });
    expect((await call({ region: 'us' }, 'us')).result.structuredContent).toEqual({ region: 'eu' });
    expect(await call({ region: 'us' }, 'eu')).toMatchObject({ status: 400, error: { code: -32020 } });
  });

  it('hold safe integers only', async () => {
    const call = (shard: number, header: string) =>
      t.wire.call('route', { shard }, { headers: { 'mcp-param-shard': header } });
    expect((await call(2 ** 53 - 1, '9007199254740991')).text).toBe('{"shard":9007199254740991}');
    expect(await call(2 ** 53, '9007199254740993')).toMatchObject({ status: 400, error: { code: -32020 } });
  });
});

describe('encodings', () => {
  it.each(['+/8=', '-_8', '+/\r\n8=\n'])('sends the media %j in standard Base64', async (data) => {
    const { result } = await run(() => ToolResult.image(data, 'image/png'));
    expect(result.content).toEqual([{ type: 'image', data: '+/8=', mimeType: 'image/png' }]);
  });

  it('refuses a data URL as media', () => {
    expect(() => ToolResult.image('data:image/png;base64,+/8=', 'image/png')).toThrow('is not Base64');
  });

  it.each([
    ['docs://cv/résumé', '%C3%A9'],
    ['docs://a|b', '%7C'],
    ['docs://100%', '%25'],
  ])('stops the boot for the URI %s', async (uri, encoded) => {
    @Injectable()
    class Docs {
      @Resource(uri)
      read() {
        return 'text';
      }
    }
    expect(await bootError({ providers: [Docs] })).toContain(`Write it as ${encoded}.`);
  });
});
