import { Inject, Injectable, Scope, UseGuards } from '@nestjs/common';
import { APP_GUARD, ContextIdFactory, REQUEST } from '@nestjs/core';
import { Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { useApp } from './support.js';

const subtrees = new Map();
ContextIdFactory.apply({
  attach(contextId, { headers }: any) {
    const tenant = headers['x-tenant'];
    if (!subtrees.has(tenant)) subtrees.set(tenant, ContextIdFactory.create());
    return {
      resolve: (info) => (info.isTreeDurable ? subtrees.get(tenant) : contextId),
      payload: { tenant },
    };
  },
});

@Injectable({ scope: Scope.REQUEST })
class Caller {
  checks = 0;
  constructor(@Inject(REQUEST) readonly request: any) {}
  get name() {
    return this.request.headers['x-user'];
  }
}

/** It would allow everything if its constructor were not run. */
@Injectable()
class BanGuard {
  constructor(private readonly caller?: Caller) {}
  canActivate() {
    if (this.caller) this.caller.checks++;
    return this.caller?.name !== 'banned';
  }
}

@Injectable({ scope: Scope.REQUEST, durable: true })
class Tenant {
  calls = 0;
  constructor(@Inject(REQUEST) readonly payload: object) {}
  @Tool({ name: 'durable' }) describe() {
    return { keys: Object.keys(this.payload), calls: ++this.calls };
  }
}

@Injectable()
class Scoped {
  constructor(
    private readonly caller: Caller,
    private readonly tenant: Tenant,
  ) {}
  @Tool({ name: 'scoped' }) who() {
    return [this.caller.name, this.caller.checks, this.tenant.payload];
  }
}

@Injectable()
class Plain {
  @Tool({ name: 'plain' }) run() {
    return 'ran';
  }
}

@Injectable({ scope: Scope.TRANSIENT })
class Transient {
  private calls = 0;
  constructor(private readonly plain: Plain) {}
  @Tool({ name: 'transient' }) run() {
    return [this.plain.run(), ++this.calls];
  }
}

@Injectable()
class StaffGuard {
  constructor(private readonly caller: Caller) {}
  canActivate() {
    return this.caller.name === 'staff';
  }
}

class Made {
  constructor(private readonly name: string) {}
  @UseGuards(StaffGuard) @Tool({ name: 'made' }) run() {
    return this.name;
  }
}

const from = (user: string, tenant: string) => ({ headers: { 'x-user': user, 'x-tenant': tenant } });

describe.each(adapters)('scoped providers on %s', (adapter) => {
  const host = useApp({
    adapter,
    providers: [
      Caller,
      Tenant,
      Scoped,
      Plain,
      Transient,
      {
        provide: Made,
        scope: Scope.REQUEST,
        inject: [Caller],
        useFactory: ({ name }: Caller) => new Made(name),
      },
      { provide: APP_GUARD, scope: Scope.REQUEST, useClass: BanGuard },
    ],
  });
  const data = async (name: string, user: string, tenant: string) =>
    (await host.wire.call(name, {}, from(user, tenant))).result.structuredContent;

  it('builds a request-scoped global guard, even for a singleton and a list', async () => {
    expect((await host.wire.call('plain', {}, from('banned', 'a'))).status).toBe(403);
    expect((await host.wire.send('tools/list', {}, from('banned', 'a'))).status).toBe(403);
    expect((await host.wire.call('plain', {}, from('one', 'a'))).text).toBe('ran');
  });

  it('shares instances between guard and handler, and never between concurrent calls', async () => {
    const users = Array.from({ length: 12 }, (_, index) => [`user${index}`, `tenant${index % 3}`] as const);
    const results = await Promise.all(users.map(([user, tenant]) => data('scoped', user, tenant)));
    expect(results).toEqual(users.map(([user, tenant]) => [user, 1, { tenant }]));
  });

  it('keeps one durable instance a tenant, whose REQUEST is the payload', async () => {
    expect(await data('durable', 'one', 'b')).toEqual({ keys: ['tenant'], calls: 1 });
    expect(await data('durable', 'two', 'b')).toEqual({ keys: ['tenant'], calls: 2 });
    expect(await data('durable', 'one', 'c')).toEqual({ keys: ['tenant'], calls: 1 });
  });

  it('builds a transient provider for each call', async () => {
    expect([await data('transient', 'one', 'a'), await data('transient', 'one', 'a')]).toEqual([
      ['ran', 1],
      ['ran', 1],
    ]);
  });

  it('runs the request-scoped guard of a request-scoped factory', async () => {
    expect((await host.wire.call('made', {}, from('staff', 'a'))).text).toBe('staff');
    expect((await host.wire.call('made', {}, from('one', 'a'))).status).toBe(403);
  });
});
