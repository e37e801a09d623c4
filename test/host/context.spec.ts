import { AsyncLocalStorage } from 'node:async_hooks';
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import {
  type CallHandler,
  Controller,
  type ExecutionContext,
  Get,
  Injectable,
  type MiddlewareConsumer,
  Module,
  Scope,
} from '@nestjs/common';
import { McpContext, Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { until } from '../support/until.js';
import { VERSION } from '../support/wire.js';
import { requestOf, useApp } from './support.js';

let waiting = 0;

class Consumer {
  constructor(readonly context: McpContext) {}

  async describe(own: McpContext) {
    waiting++;
    await until(() => waiting >= 4);
    this.context.progress(1, 2);
    return [this.context.principal, own.principal, this.context.clientInfo?.name];
  }
}

@Injectable()
class Singleton extends Consumer {
  constructor(context: McpContext) {
    super(context);
  }
  @Tool({ name: 'who' }) who(own: McpContext) {
    return this.describe(own);
  }
}

@Injectable({ scope: Scope.REQUEST })
class PerRequest extends Consumer {
  constructor(context: McpContext) {
    super(context);
  }
  @Tool({ name: 'who' }) who(own: McpContext) {
    return this.describe(own);
  }
}

const storage = new AsyncLocalStorage<string>();
const idFor = (setter: string, { headers }: any) => headers[`x-${setter}`];
const enteringGuard = (setter: string) => ({
  canActivate(context: ExecutionContext) {
    const id = idFor(setter, requestOf(context));
    if (id) storage.enterWith(id);
    return Promise.resolve(true);
  },
});
const interceptor = {
  intercept(context: ExecutionContext, next: CallHandler) {
    const id = idFor('interceptor', requestOf(context));
    return id ? storage.run(id, () => next.handle()) : next.handle();
  },
};

@Injectable()
class Tracer {
  @Tool({ name: 'trace' }) trace() {
    return storage.getStore() ?? 'none';
  }
}

@Controller()
class Traced {
  constructor(private readonly tracer: Tracer) {}
  @Get('trace') route() {
    return { id: this.tracer.trace() };
  }
}

@Module({ controllers: [Traced], providers: [Tracer] })
class TraceModule {
  configure(consumer: MiddlewareConsumer) {
    const middleware = (incoming: unknown, _: unknown, next: () => void) => {
      const id = idFor('middleware', incoming);
      return id ? storage.run(id, next) : next();
    };
    consumer.apply(middleware).forRoutes('{*path}');
  }
}

describe.each(adapters)('on %s', (adapter) => {
  describe.each([Singleton, PerRequest])('McpContext in %p', (provider) => {
    const host = useApp({
      adapter,
      providers: [provider],
      mcp: { principal: ({ headers }) => headers['x-user'] as string },
    });

    it('belongs to the call, among concurrent ones', async () => {
      waiting = 0;
      const check = async (name: string) => {
        const meta = { progressToken: name, 'io.modelcontextprotocol/clientInfo': { name, version: '1' } };
        const { result, notifications } = await host.wire.call(
          'who',
          {},
          { headers: { 'x-user': name }, meta },
        );
        expect(result.structuredContent).toEqual([name, name, name]);
        expect(notifications.map(({ params }) => params)).toEqual([
          { progressToken: name, progress: 1, total: 2 },
        ]);
      };
      await Promise.all(['a', 'b', 'c', 'd'].map(check));
    });

    it('is inert outside a call', async () => {
      const { context } = await host.app.resolve<Consumer>(provider);
      context.progress(1);
      context.log('error', 'unheard');
      expect([context.active, context.principal, context.signal.aborted]).toEqual([false, undefined, false]);
    });
  });

  describe("the app's async-local store", () => {
    const host = useApp({
      adapter,
      imports: [TraceModule],
      configure: (app) =>
        app
          .useGlobalGuards(enteringGuard('first-guard'), enteringGuard('second-guard'))
          .useGlobalInterceptors(interceptor),
    });
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    afterAll(() => agent.destroy());

    async function send(path: string, method: string, headers: object, body?: object) {
      const outgoing = request(host.origin + path, { agent, method, headers: { ...headers } });
      const response = await new Promise<any>((resolve) =>
        outgoing.on('response', resolve).end(JSON.stringify(body)),
      );
      return { reused: outgoing.reusedSocket, body: (await json(response)) as any };
    }

    async function trace(extra: object = {}) {
      const headers = {
        'content-type': 'application/json',
        'mcp-protocol-version': VERSION,
        'mcp-method': 'tools/call',
        'mcp-name': 'trace',
        ...extra,
      };
      const _meta = {
        'io.modelcontextprotocol/protocolVersion': VERSION,
        'io.modelcontextprotocol/clientCapabilities': {},
      };
      const { reused, body } = await send('/mcp', 'POST', headers, {
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'trace', _meta },
      });
      return { reused, id: body.result.content[0].text };
    }

    it.each(['middleware', 'first-guard', 'second-guard', 'interceptor'])(
      'goes from the %s to the handler, and not to the next request',
      async (setter) => {
        expect((await trace({ [`x-${setter}`]: 'mine' })).id).toBe('mine');
        expect(await trace()).toEqual({ reused: true, id: 'none' });
        expect(await send('/trace', 'GET', {})).toEqual({ reused: true, body: { id: 'none' } });
      },
    );
  });
});
