import { AsyncLocalStorage } from 'node:async_hooks';
import {
  createParamDecorator,
  type ExecutionContext,
  Inject,
  Injectable,
  Scope,
  SetMetadata,
  UseGuards,
  UseInterceptors,
} from '@nestjs/common';
import { ContextIdFactory, REQUEST } from '@nestjs/core';
import { Exclude } from 'class-transformer';
import { IsString } from 'class-validator';
import { Arg, McpContext, Tool } from 'nest-mcp-kit';
import { Task } from 'nest-mcp-kit/tasks';
import { map } from 'rxjs';
import type { TestApp } from '../support/app.js';
import { messagesOf } from '../support/wire.js';
import { onBothBackEnds, TaskClient } from './harness.js';

const requestOf = (context: ExecutionContext) => context.switchToHttp().getRequest();
const CurrentUser = createParamDecorator((_, context) => requestOf(context).user);
const store = new AsyncLocalStorage<string>();
const TOKEN = 'token-0123456789abcdef';
const SESSION = 'session-0123456789abcdef';
const TENANT = 'acme-corporation-europe';

const subtrees = new Map();
ContextIdFactory.apply({
  attach(contextId, request: any) {
    const tenant = request.headers['x-tenant-id'];
    if (!subtrees.has(tenant)) subtrees.set(tenant, ContextIdFactory.create());
    return {
      resolve: (info) => (info.isTreeDurable ? subtrees.get(tenant) : contextId),
      payload: { home: tenant },
    };
  },
});

class Member {
  @Exclude() salary = 90_000;
  since = new Date(5);
  roles = new Set(['clerk']);
  refreshTokens = ['refresh-me'];
  passwordHash = 'bcrypt';
  constructor(
    readonly id: string,
    readonly seen: unknown[],
  ) {}
}

class Site {
  readonly self = this;
  constructor(readonly slug: string) {}
  get label() {
    return this.slug.toUpperCase();
  }
}

class Receipt {
  @IsString() note!: string;
}

const authentication = {
  async canActivate(context: ExecutionContext) {
    const request = requestOf(context);
    const { headers } = request;
    await Promise.resolve();
    if (headers['x-site']) request.tenant = new Site(headers['x-site']);
    if (Reflect.getMetadata('public', context.getHandler()) || !headers['x-user']) return true;
    request.user = new Member(headers['x-user'], [headers.authorization, headers.cookie]);
    return true;
  },
};

const sharding = {
  canActivate(context: ExecutionContext) {
    store.enterWith(requestOf(context).headers['x-shard']);
    return true;
  },
};

/** Names the caller before it has checked them, as a guard that decodes and then verifies does. */
const staffOnly = {
  canActivate(context: ExecutionContext) {
    const request = requestOf(context);
    request.user = { id: `staff ${request.headers['x-staff']}` };
    return request.headers['x-badge'] === 'valid';
  },
};
const ownAccount = { canActivate: (context: ExecutionContext) => requestOf(context).params.account === '7' };

const shout = (data: any) =>
  data && JSON.parse(JSON.stringify(data).replaceAll('hello', 'hello!').replaceAll('taskId', 'task_id'));

@Injectable({ scope: Scope.REQUEST, durable: true })
class Home {
  constructor(@Inject(REQUEST) readonly payload: any) {}
}

@Injectable()
class Scoped {
  constructor(
    @Inject(REQUEST) private readonly request: any,
    private readonly home: Home,
  ) {}

  @Task()
  @Tool({ name: 'who' })
  who(@CurrentUser() user: Member, { principal }: McpContext) {
    const { tenant, headers, plan } = this.request;
    const place = {
      header: headers['x-tenant-id'],
      durable: this.home.payload.home,
      site: tenant.label,
      shard: store.getStore(),
    };
    return {
      principal,
      id: user.id,
      since: user.since.getTime(),
      clerk: user.roles.has('clerk'),
      plan,
      ...place,
    };
  }
}

@Injectable()
class Desk {
  request: any;

  @Task()
  @Tool({ name: 'me' })
  me(@CurrentUser() user: Member, { request }: McpContext) {
    this.request = request;
    return user;
  }

  @Task()
  @Tool({ name: 'receipt', output: Receipt })
  @UseInterceptors({
    intercept: (_, next) => next.handle().pipe(map((data) => ({ ...data, note: `${data.note}?` }))),
  })
  receipt() {
    return { note: 'hello', margin: 3 };
  }

  @Task()
  @Tool({ name: 'keyed', idempotencyKey: 'key' })
  keyed(@Arg('key') key: string) {
    return key;
  }

  @Task()
  @Tool({ name: 'audit' })
  @UseGuards(staffOnly, ownAccount)
  audit(@Arg('account') account: string) {
    return account;
  }

  @Task()
  @Tool({ name: 'open' })
  @SetMetadata('public', true)
  open() {}
}

onBothBackEnds('tasks in a host app', (start) => {
  let app: TestApp;
  const as = (headers: Record<string, string>) => new TaskClient(app, headers);
  const ann = {
    'x-user': 'ann',
    'x-tenant-id': TENANT,
    'x-site': 'north',
    'x-shard': 'eu',
    'x-plan': 'gold',
    authorization: `Bearer ${TOKEN}`,
    cookie: `tenant=${TENANT}; connect.sid=${SESSION}`,
  };
  async function expectHidden(taskId: string, headers: Record<string, string>) {
    const stranger = as(headers);
    const { error } = await stranger.get('unknown');
    for (const reply of [stranger.get(taskId), stranger.cancel(taskId), stranger.update(taskId, {})])
      expect((await reply).error).toEqual(error);
    const messages = messagesOf(
      await stranger.wire.open('subscriptions/listen', { notifications: { taskIds: [taskId] } }),
    );
    expect((await messages.next()).value.params.notifications).toEqual({ taskIds: [] });
    await messages.return(undefined);
  }

  beforeAll(async () => {
    app = await start(
      {
        providers: [Home, Scoped, Desk],
        configure: (nest) =>
          nest.useGlobalGuards(authentication, sharding).useGlobalInterceptors({
            intercept: (context, next) =>
              context.getHandler().name === 'me' ? next.handle() : next.handle().pipe(map(shout)),
          }),
      },
      {
        context: {
          capture: ({ headers }) => ({
            shard: store.getStore(),
            plan: headers['x-plan'],
            slip: headers.authorization,
          }),
          restore(request, { shard, ...rest }: any, run) {
            Object.assign(request, rest);
            return store.run(shard, run);
          },
        },
      },
    );
  });

  it('shows the worker the same user and tenant', async () => {
    const bob = {
      ...ann,
      'x-user': 'bob',
      'x-tenant-id': 'b',
      'x-site': 'south',
      'x-shard': 'us',
      'x-plan': 'free',
    };
    const results = await Promise.all([ann, bob].map((headers) => as(headers).resultOf('who')));
    expect(results.map((result) => result.structuredContent)).toEqual([
      {
        principal: 'ann',
        id: 'ann',
        since: 5,
        clerk: true,
        plan: 'gold',
        header: TENANT,
        durable: TENANT,
        site: 'NORTH',
        shard: 'eu',
      },
      {
        principal: 'bob',
        id: 'bob',
        since: 5,
        clerk: true,
        plan: 'free',
        header: 'b',
        durable: 'b',
        site: 'SOUTH',
        shard: 'us',
      },
    ]);
  });

  it('gives the worker no credential, and the client no @Exclude field of the user', async () => {
    const { structuredContent } = await as(ann).resultOf('me');
    expect(structuredContent.id).toBe('ann');
    expect(structuredContent).not.toHaveProperty('salary');
    const { request } = app.app.get(Desk);
    expect(request.user.salary).toBe(90_000);
    expect(JSON.stringify(request)).not.toMatch(/0123456789abcdef|refresh-me|bcrypt/);
  });

  it('makes no task for a caller whose id is their credential', async () => {
    expect((await as({ ...ann, 'x-user': TOKEN }).wire.call('me')).result.isError).toBe(true);
    expect(app.logs.join()).toContain('id is their credential');
  });

  it('applies interceptors and the output DTO once, and never to the task around the result', async () => {
    const taskId = await as(ann).start('receipt');
    const task = await as(ann).ended(taskId);
    expect(task.taskId).toBe(taskId);
    expect(task.result.structuredContent).toEqual({ note: 'hello!?' });
  });

  it('hides a task from another user or tenant, but not from a refreshed token', async () => {
    const taskId = await as(ann).start('me');
    for (const other of [
      { 'x-user': 'bob' },
      { 'x-user': '' },
      { 'x-tenant-id': 'b' },
      { 'x-site': 'south' },
    ])
      await expectHidden(taskId, { ...ann, ...other });
    expect((await as({ ...ann, authorization: 'Bearer new' }).ended(taskId)).status).toBe('completed');
  });

  it('keeps the idempotency keys of tenants apart', async () => {
    const others = [{}, { 'x-tenant-id': 'b' }, { 'x-site': 'south' }];
    const ids = await Promise.all(
      others.map((other) => as({ ...ann, ...other }).start('keyed', { key: '1' })),
    );
    expect(new Set(ids).size).toBe(3);
  });

  it.each([{}, { 'x-user': 'gateway' }])(
    "knows the owner by the tool's own guard, behind %j",
    async (front) => {
      const staff = { ...front, 'x-api-key': 'shared', 'x-staff': 'kim', 'x-badge': 'valid' } as Record<
        string,
        string
      >;
      expect((await as(staff).wire.call('audit', { account: '8' })).status).toBe(403);
      const taskId = await as(staff).start('audit', { account: '7' });
      await expectHidden(taskId, { ...staff, 'x-staff': 'lee' });
      await expectHidden(taskId, { ...staff, 'x-badge': 'revoked' });
      expect((await as(staff).ended(taskId)).result.content[0].text).toBe('7');
    },
  );

  it('knows the owner of a public task by credential and tenant', async () => {
    const taskId = await as(ann).start('open');
    await expectHidden(taskId, { ...ann, 'x-user': 'bob', authorization: 'Bearer bob' });
    await expectHidden(taskId, { ...ann, 'x-site': 'south' });
    expect((await as(ann).ended(taskId)).status).toBe('completed');
  });
});
