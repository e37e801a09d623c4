import {
  Controller,
  createParamDecorator,
  type ExecutionContext,
  Get,
  Headers,
  Injectable,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import { APP_GUARD, Reflector } from '@nestjs/core';
import { JwtService } from '@nestjs/jwt';
import { AuthGuard, PassportModule, PassportStrategy } from '@nestjs/passport';
import { Throttle, ThrottlerGuard, ThrottlerModule } from '@nestjs/throttler';
import { Arg, Complete, McpContext, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { ExtractJwt, Strategy } from 'passport-jwt';
import { adapters } from '../support/app.js';
import { Wire } from '../support/wire.js';
import { complete, requestOf, Roles, RolesGuard, useApp } from './support.js';

const secret = 'a secret for tests';
const Public = () => SetMetadata('public', true);
const User = createParamDecorator((key: string, context) => requestOf(context).user[key]);
const bearer = (role: string) => ({
  headers: { authorization: `Bearer ${new JwtService({ secret }).sign({ sub: '7', role })}` },
});

@Injectable()
class JwtStrategy extends PassportStrategy(Strategy) {
  constructor() {
    super({ jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(), secretOrKey: secret });
  }
  validate(claims: object) {
    return claims;
  }
}

@Injectable()
class JwtGuard extends AuthGuard('jwt') {
  constructor(private readonly reflector: Reflector) {
    super();
  }
  override canActivate(context: ExecutionContext) {
    return (
      this.reflector.getAllAndOverride('public', [context.getHandler(), context.getClass()]) ??
      super.canActivate(context)
    );
  }
}

const seen = jest.fn();
const spy = {
  canActivate(context: ExecutionContext) {
    seen(context.getType(), context.getClass().name, context.getHandler().name, requestOf(context).body);
    return true;
  },
};
const ownerIn = (part: 'params' | 'query') => ({
  canActivate(context: ExecutionContext) {
    const request = requestOf(context);
    return request[part].id === request.user.sub;
  },
});

@Injectable()
@Roles('user', 'admin')
class Bank {
  @Public()
  @Roles('guest')
  @Tool({ name: 'rates' })
  rates() {
    return 'low';
  }

  @Tool({ name: 'me' })
  me(@User('role') role: string, context: McpContext, @Headers('X-Trace') trace: string) {
    return [role, context.principal, trace];
  }

  @Roles('admin')
  @UseGuards(spy)
  @Tool({ name: 'refund' })
  refund(@Arg('cents') cents: number) {
    return cents;
  }

  @UseGuards(ownerIn('params'), ownerIn('query'))
  @Tool({ name: 'account' })
  account(@Arg('id') id: number) {
    return id;
  }

  @UseGuards(ownerIn('query'))
  @Tool({ name: 'accounts' })
  accounts(@Arg('id', { optional: true }) id: number) {
    return id ?? 'all';
  }

  @Roles('admin')
  @Resource('bank://ledger')
  ledger() {
    return 'entries';
  }

  @Roles('admin')
  @Prompt({ name: 'audit' })
  audit(@Arg('customer') customer: string) {
    return customer;
  }

  @Complete({ prompt: 'audit', argument: 'customer' })
  customers(typed: string) {
    return [`${typed}1`];
  }

  @UseGuards({ canActivate: () => false })
  @Prompt({ name: 'closed' })
  closed(@Arg('topic') topic: string) {
    return topic;
  }
}

@Injectable()
class Topics {
  @Complete({ prompt: 'closed', argument: 'topic' })
  topics() {
    return ['secret'];
  }
}

@Controller()
class BankController {
  constructor(private readonly bank: Bank) {}
  @Get('refund')
  refund() {
    return { cents: this.bank.refund(3) };
  }
}

describe.each(adapters)('Passport and roles on %s', (adapter) => {
  const host = useApp({
    adapter,
    imports: [PassportModule.register({})],
    controllers: [BankController],
    providers: [
      Bank,
      Topics,
      JwtStrategy,
      { provide: APP_GUARD, useClass: JwtGuard },
      { provide: APP_GUARD, useClass: RolesGuard },
    ],
  });

  it('lets a stranger call a @Public tool', async () => {
    expect((await host.wire.call('rates', {}, { headers: { 'x-role': 'guest' } })).text).toBe('low');
  });

  it('gives a stranger one answer, whatever exists and whatever is sent', async () => {
    const { wire } = host;
    const replies = await Promise.all([
      wire.call('refund', { cents: 1 }),
      wire.call('refund', { cnets: 'x' }),
      wire.call('refund', 5),
      wire.call('missing'),
      wire.send('tools/list'),
      wire.send('server/discover'),
      wire.send('resources/read', { uri: 'bank://ledger' }),
      wire.send('resources/read', { uri: 'bank://missing' }),
      wire.send('prompts/get', { name: 'audit' }),
      wire.send('prompts/get', { name: 'missing' }),
      complete(wire, 'audit', 'customer'),
      complete(wire, 'audit', 'missing'),
      complete(wire, 'missing', 'customer'),
    ]);
    const error = { code: replies[0].error.code, message: 'Unauthorized' };
    for (const reply of replies) expect([reply.status, reply.error]).toEqual([401, error]);
  });

  it("fills the app's parameter decorators and the principal", async () => {
    const { result } = await host.wire.with(bearer('user')).call('me', {}, { headers: { 'x-trace': 't' } });
    expect(result.structuredContent).toEqual(['user', '7', 't']);
  });

  it.each([
    ['user', 403],
    ['admin', 200],
  ])('answers role %s with %i for every kind of handler', async (role, status) => {
    const wire = host.wire.with(bearer(role));
    const replies = await Promise.all([
      wire.call('refund', { cents: 1 }),
      wire.send('resources/read', { uri: 'bank://ledger' }),
      wire.send('prompts/get', { name: 'audit', arguments: { customer: 'c' } }),
      complete(wire, 'audit', 'customer'),
    ]);
    expect(replies.map((reply) => [reply.status, !reply.error])).toEqual(
      Array(4).fill([status, status === 200]),
    );
  });

  it("guards a completer in another class with its prompt's guards", async () => {
    expect((await complete(host.wire.with(bearer('admin')), 'closed', 'topic')).status).toBe(403);
  });

  it('shows a guard the handler and the repaired arguments', async () => {
    await host.wire.call('refund', { cents: '250' }, bearer('admin'));
    expect(seen).toHaveBeenLastCalledWith('http', 'Bank', 'refund', { cents: 250 });
  });

  it('shows the arguments, and not the URL, to a guard that reads params or query', async () => {
    const wire = new Wire(`${host.url}?id=7`, bearer('user'));
    expect((await wire.call('account', { id: 7 })).text).toBe('7');
    expect((await wire.call('account', { id: 8 })).status).toBe(403);
    expect((await wire.call('accounts', { id: 8 })).status).toBe(403);
    expect((await wire.call('accounts')).status).toBe(403);
  });

  it('leaves a decorated method callable as before', async () => {
    expect(await (await fetch(`${host.origin}/refund`, bearer('user'))).json()).toEqual({ cents: 3 });
  });
});

@Injectable()
class Limited {
  @Throttle({ default: { limit: 2, ttl: 60_000 } })
  @Tool({ name: 'scarce' })
  scarce() {}

  @Tool({ name: 'plenty' })
  plenty() {}
}

describe.each(adapters)('the throttler on %s', (adapter) => {
  describe.each([
    ['APP_GUARD', { providers: [Limited, { provide: APP_GUARD, useClass: ThrottlerGuard }] }],
    ['the guards option', { providers: [Limited], mcp: { guards: [ThrottlerGuard] } }],
  ])('as %s', (_, setup) => {
    const host = useApp({
      adapter,
      imports: [ThrottlerModule.forRoot([{ limit: 100, ttl: 60_000 }])],
      ...setup,
    });

    it('counts each call once, for its own tool, and refuses with 429', async () => {
      expect((await host.wire.call('scarce')).headers.get('x-ratelimit-remaining')).toBe('1');
      expect((await host.wire.call('scarce')).status).toBe(200);
      const { status, headers, error } = await host.wire.call('scarce');
      expect([status, error.message]).toEqual([429, expect.stringContaining('Too Many Requests')]);
      expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);
      expect((await host.wire.call('plenty')).headers.get('x-ratelimit-remaining')).toBe('99');
      expect((await host.wire.send('tools/list')).headers.get('x-ratelimit-remaining')).toBe('99');
    });
  });
});
