import { Body, Controller, Get, Injectable, Module, UseGuards } from '@nestjs/common';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Test } from '@nestjs/testing';
import { Arg, Complete, McpModule, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { adapters, bootError, startApp } from '../support/app.js';
import { Wire } from '../support/wire.js';
import { as, Roles, RolesGuard, useApp } from './support.js';

/** Replaces the method and copies none of its metadata, as many logging decorators do. */
const Wrap = (): MethodDecorator => (_target, _key, descriptor: PropertyDescriptor) => {
  const method = descriptor.value;
  descriptor.value = function () {
    return `wrapped ${method.call(this)}`;
  };
};

const hooks: string[] = [];
@Injectable()
class HookedGuard extends RolesGuard {
  onModuleInit() {
    hooks.push('init');
  }
  onModuleDestroy() {
    hooks.push('destroy');
  }
}

class Base {
  @UseGuards(RolesGuard) @Roles('admin') @Tool({ name: 'inherited' }) inherited() {
    return 'base';
  }
  @UseGuards(RolesGuard) @Roles('admin') @Tool({ name: 'overridden' }) overridden() {
    return 'base';
  }
}

@Injectable()
class Derived extends Base {
  override overridden() {
    return 'derived';
  }
  @Wrap() @UseGuards(RolesGuard) @Roles('admin') @Tool({ name: 'wrapped_last' }) last() {
    return 'last';
  }
  @Tool({ name: 'wrapped_first' }) @Wrap() @UseGuards(RolesGuard) @Roles('admin') first() {
    return 'first';
  }
}

@UseGuards(HookedGuard)
@Roles('admin')
class Built {
  @Tool({ name: 'factory' }) run() {
    return 'built';
  }
  @Resource('built://doc') doc() {
    return 'doc';
  }
}

class Given {
  @UseGuards(RolesGuard) @Roles('admin') @Tool({ name: 'value' }) run() {
    return 'given';
  }
}

@Module({ providers: [{ provide: 'built', useFactory: () => Promise.resolve(new Built()) }] })
class BuiltModule {}

@Module({ providers: [{ provide: 'given', useValue: new Given() }] })
class GivenModule {}

@Module({ providers: [{ provide: 'name', useValue: 'async' }], exports: ['name'] })
class NameModule {}

@Injectable()
class CounterService {
  private count = 0;
  @Tool() next() {
    return ++this.count;
  }
}

describe.each(adapters)('discovery on %s', (adapter) => {
  describe('providers of every kind', () => {
    const host = useApp({
      adapter,
      imports: [BuiltModule, GivenModule],
      providers: [Derived, { provide: 'alias', useExisting: Derived }],
    });

    it.each([
      ['inherited', 'base'],
      ['overridden', 'derived'],
      ['wrapped_last', 'wrapped last'],
      ['wrapped_first', 'wrapped first'],
      ['factory', 'built'],
      ['value', 'given'],
    ])('serves the %s tool behind its guards', async (name, text) => {
      expect((await host.wire.call(name, {}, as('admin'))).text).toBe(text);
      expect((await host.wire.call(name, {}, as('user'))).status).toBe(403);
    });

    it('logs one line', () => {
      expect(host.logs.filter((line) => line.includes('MCP'))).toEqual([
        `Serving MCP at ${host.url}: 6 tools, 1 resource, 0 prompts McpModule`,
      ]);
    });
  });

  it.each([
    ['a factory provider', { imports: [BuiltModule] }],
    ['the guards option', { mcp: { guards: [HookedGuard] } }],
  ])('calls the lifecycle hooks of a guard on %s once', async (_, setup) => {
    hooks.length = 0;
    await (await startApp({ adapter, ...setup })).close();
    expect(hooks).toEqual(['init', 'destroy']);
  });

  it('takes options from forRootAsync, and keeps two apps apart', async () => {
    const server = McpModule.forRootAsync({
      imports: [NameModule],
      inject: ['name'],
      useFactory: (name: string) => Promise.resolve({ name, version: '1', path: name }),
    });
    const first = await startApp({ adapter, mcp: false, imports: [server], providers: [CounterService] });
    const second = await startApp({ adapter, imports: [GivenModule], providers: [CounterService] });
    try {
      const wire = new Wire(`${first.origin}/async`);
      const replies = [
        await wire.call('counter_next'),
        await wire.call('counter_next'),
        await second.wire.call('counter_next'),
      ];
      expect(replies.map(({ text }) => text)).toEqual(['1', '2', '1']);
      expect((await wire.send('tools/list')).result.tools).toHaveLength(1);
    } finally {
      await Promise.all([first.close(), second.close()]);
    }
  });

  it("follows a testing module's overrides", async () => {
    const module = await Test.createTestingModule({
      imports: [McpModule.forRoot({ name: 'test', version: '1' })],
      providers: [Derived, CounterService],
    })
      .overrideProvider(CounterService)
      .useValue({ next: () => 42 })
      .overrideGuard(RolesGuard)
      .useValue({ canActivate: () => true })
      .compile();
    const http = adapter === 'express' ? new ExpressAdapter() : new FastifyAdapter();
    const app = module.createNestApplication(http, { forceCloseConnections: true });
    await app.listen(0, '127.0.0.1');
    try {
      const wire = new Wire(`${await app.getUrl()}/mcp`);
      expect([(await wire.call('counter_next')).text, (await wire.call('inherited')).text]).toEqual([
        '42',
        'base',
      ]);
    } finally {
      await app.close();
    }
  });
});

it('reports every mistake at boot, each with its fix', async () => {
  @Injectable()
  class NeedyGuard {
    constructor(readonly missing: Given) {}
    canActivate() {
      return true;
    }
  }
  @Injectable()
  class Wrong {
    @Tool() static fixed() {}
    @Tool({ name: 'same' }) one() {}
    @Tool({ name: 'same' }) two() {}
    @Tool({ name: 'has space' }) spaced() {}
    @Tool() untyped(id: string) {
      return id;
    }
    @Tool() body(@Body() body: object) {
      return body;
    }
    stray(@Arg('id') id: string) {
      return id;
    }
    @Prompt({ name: 'ask' }) ask() {
      return 'ask';
    }
    @Complete({ prompt: 'absent', argument: 'a' }) orphan() {
      return [];
    }
  }
  @Controller()
  class Routes {
    @Prompt() @Get() route() {}
  }
  @Module({ providers: [CounterService] })
  class Again {}

  const message = await bootError({
    mcp: { guards: [undefined as never, NeedyGuard] },
    imports: [Again],
    controllers: [Routes],
    providers: [Wrong, CounterService],
  });
  const problems = message.split('\n  - ').slice(1);
  const expected = [
    /^McpModule: "guards" holds an undefined value\. Look for/,
    /^McpModule: Nest can't resolve dependencies of the NeedyGuard/,
    /^Wrong\.fixed: .*static.*\. Make it/,
    /^Wrong\.two: "same" is already taken by Wrong\.one\. Change/,
    /^Wrong\.spaced: .*not a valid tool name\. Use/,
    /^Wrong\.untyped: parameter 1 has no usable type\. Give/,
    /^Wrong\.body: parameter 1 .*BODY.*\. Use/,
    /^Wrong\.stray: @Arg has no effect here\. Add/,
    /^Wrong\.orphan: "absent" is no prompt.*\. Name/,
    /^Routes\.route: is a route.*\. Decorate/,
    /^CounterService\.next: CounterService is provided more than once\. Provide/,
  ];
  expect(problems).toEqual(expect.arrayContaining(expected.map((pattern) => expect.stringMatching(pattern))));
  expect(problems).toHaveLength(expected.length);
});
