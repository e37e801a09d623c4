import { setImmediate } from 'node:timers/promises';
import {
  type CallHandler,
  Catch,
  Controller,
  Get,
  Injectable,
  UseFilters,
  UseInterceptors,
} from '@nestjs/common';
import { Exclude, Expose, instanceToPlain, Type } from 'class-transformer';
import { Arg, ElicitContext, isInterrupt, Tool, ToolError, ToolResult } from 'nest-mcp-kit';
import { catchError, of } from 'rxjs';
import { useApp } from '../protocol/fixture.js';
import { until } from '../support/until.js';
import { callTool, YES } from './dialogue.js';

let script: (ctx: ElicitContext) => unknown;
const effect = jest.fn();
afterEach(() => effect.mockReset());

class Swallow {
  intercept(_: unknown, next: CallHandler) {
    return next.handle().pipe(catchError(() => of('swallowed')));
  }
}
@Catch()
class SwallowFilter {
  catch() {
    return 'swallowed';
  }
}

@Injectable()
class Till {
  constructor(private readonly ctx: ElicitContext) {}

  async charge(who: string) {
    await setImmediate();
    const id = await this.ctx.memo('id', () => who);
    return (await this.ctx.confirm('ok', `Charge ${who}?`)) && this.ctx.once('charge', () => `charged ${id}`);
  }
}

@Injectable()
class Desk {
  constructor(private readonly till: Till) {}

  @Tool({ name: 'run' }) run(ctx: ElicitContext) {
    return script(ctx);
  }
  @Tool({ name: 'intercepted' }) @UseInterceptors(Swallow) intercepted(ctx: ElicitContext) {
    return script(ctx);
  }
  @Tool({ name: 'filtered' }) @UseFilters(SwallowFilter) filtered(ctx: ElicitContext) {
    return script(ctx);
  }
  @Tool({ name: 'nested' }) nested(@Arg('who') who: string) {
    return this.till.charge(who);
  }
}

@Controller()
class Counter {
  constructor(private readonly ctx: ElicitContext) {}

  @Get('rest') rest() {
    return script(this.ctx);
  }
}

const t = useApp({ controllers: [Counter], providers: [Desk, Till] });
const run = (next: typeof script, name = 'run') => ((script = next), callTool(t, name));
const messageOf = (error: Error) => error.message;

describe('onCommit', () => {
  it('14: runs hooks in order, once, on final success and after serialising', async () => {
    const first = await run(async (ctx) => {
      const result = { status: 'before' };
      ctx.onCommit(async () => (await setImmediate(), effect('a'), (result.status = 'after')));
      ctx.onCommit(() => Promise.reject(new Error('The mailer is down.')));
      await ctx.confirm('ok', 'Sure?');
      ctx.onCommit(() => effect('b'));
      return result;
    });
    expect(effect).not.toHaveBeenCalled();
    for (let sent = 0; sent < 2; sent++)
      expect((await first.answer({ ok: YES })).result.structuredContent).toEqual({ status: 'before' });
    expect(effect.mock.calls).toEqual([['a'], ['b']]);
    expect(t.logs.join()).toContain('The mailer is down.');
  });

  const circular: any = {};
  circular.self = circular;
  it.each<[string, () => unknown]>([
    ['an exception', () => Promise.reject(new ToolError('No.'))],
    ['an error result', () => new ToolResult({ content: [], isError: true })],
    ['a result that cannot be serialised', () => circular],
  ])('14: runs no hook after %s', async (_, end) => {
    expect((await run((ctx) => (ctx.onCommit(effect), end()))).result.isError).toBe(true);
    expect(effect).not.toHaveBeenCalled();
  });
});

describe('interrupts', () => {
  it.each<[string, typeof script]>([
    ['catch', (ctx) => ctx.confirm('ok', 'Sure?').catch((error) => expect(isInterrupt(error)).toBe(true))],
    ['allSettled', (ctx) => Promise.allSettled([ctx.confirm('ok', 'Sure?')])],
    ['a missing await', (ctx) => void ctx.confirm('ok', 'Sure?')],
  ])('19: %s cannot finish the call or run an effect', async (_, swallow) => {
    const { asked } = await run(async (ctx) => {
      ctx.onCommit(effect);
      await swallow(ctx);
      await Promise.allSettled([ctx.once('charge', effect), ctx.memo('price', effect)]);
      return 'done';
    });
    expect(Object.keys(asked)).toEqual(['ok']);
    expect(effect).not.toHaveBeenCalled();
  });

  it.each(['intercepted', 'filtered'])('19: a handler that is %s still asks', async (name) => {
    const first = await run(async (ctx) => (ctx.onCommit(effect), ctx.confirm('ok', 'Sure?')), name);
    expect(effect).not.toHaveBeenCalled();
    expect((await first.answer({ ok: YES })).text).toBe('true');
  });

  it('20: questions started together share a round, and only the unanswered come back', async () => {
    const first = await run(async (ctx) => {
      const [a, b] = [ctx.confirm('a', 'A?'), ctx.confirm('b', 'B?')];
      const c = Promise.resolve().then(() => ctx.confirm('c', 'C?'));
      return [await Promise.all([a, c]), await b];
    });
    expect(Object.keys(first.asked)).toEqual(['a', 'b', 'c']);
    const second = await first.answer({ a: YES, c: YES });
    expect(Object.keys(second.asked)).toEqual(['b']);
    expect((await second.answer({ b: { action: 'decline' } })).text).toBe('[[true,true],false]');
  });

  it('20: a step that runs beside a question finishes and is not run again', async () => {
    const step = async () => (await setImmediate(), await setImmediate(), effect(), 'held');
    const first = await run((ctx) => Promise.all([ctx.once('hold', step), ctx.confirm('ok', 'Sure?')]));
    expect((await first.answer({ ok: YES })).text).toBe('["held",true]');
    expect(effect).toHaveBeenCalledTimes(1);
  });
});

describe.each(['memo', 'once'] as const)('the value of %s', (helper) => {
  class Account {
    name = 'Ann';
    @Exclude() password = 'hunter2';
    @Expose() get initial() {
      return this.name[0];
    }
  }
  class Serialising extends Account {
    @Exclude() pin = 'hunter2';
    toJSON() {
      return instanceToPlain(this);
    }
  }
  class Order {
    @Type(() => Account) owner = { name: 'Ann', password: 'hunter2' };
  }
  class Quote {
    #cents = 5;
    get total() {
      return this.#cents;
    }
  }
  class Money {
    #cents = 5;
    cents() {
      return this.#cents;
    }
  }
  class Wallet extends Money {
    @Exclude() pin = '1';
  }
  // Both passes of this block would otherwise declare classes of one name.
  for (const type of [Account, Serialising, Order])
    Object.defineProperty(type, 'name', { value: type.name + helper });
  const keep = (ctx: ElicitContext, value: unknown) => ctx[helper as 'memo']('v', () => value);

  it('21: is identical on the first run and on replay', async () => {
    const value = {
      when: new Date(5),
      big: 2n ** 70n,
      map: new Map([[1, new Set(['a'])]]),
      bytes: Buffer.from('ab'),
      odd: [undefined, NaN, null, ['date', '1']],
    };
    const first = await run(async (ctx) => (effect(await keep(ctx, value)), ctx.confirm('ok', 'Sure?')));
    await first.answer({ ok: YES });
    expect(effect.mock.calls).toStrictEqual([[value], [value]]);
  });

  const loop: any = {};
  loop.back = loop;
  it.each([
    [() => 1, '.field is a Function'],
    [new URL('https://example.com'), '.field is a URL'],
    [new Quote(), '.field is a Quote'],
    [new Money(), '.field is a Money'],
    [new Wallet(), '.field is a Wallet'],
    [loop, '.field.back refers to itself'],
  ])('21: is refused by path (%#)', async (field, problem) => {
    expect((await run((ctx) => keep(ctx, { field }).catch(messageOf))).text).toContain(
      `${helper}("v")${problem}`,
    );
  });

  it.each([
    new Account(),
    new (class extends Account {})(),
    new Serialising(),
    new Order(),
    new Map([['a', [new Account()]]]),
  ])('never leaks an @Exclude field (%#)', async (entity) => {
    const { text } = await run(() => entity);
    expect(text).toContain('Ann');
    expect(text).not.toContain('hunter2');
    expect((await run((ctx) => keep(ctx, entity))).text).toBe(text);
    const first = await run(async (ctx) => {
      const kept = await keep(ctx, entity);
      return (await ctx.confirm('ok', 'Sure?')) && kept;
    });
    expect((await first.answer({ ok: YES })).text).toBe(text);
  });
});

describe('misuse', () => {
  it('22: throws for a key used twice', async () => {
    const { text } = await run(
      async (ctx) => (await ctx.memo('k', () => 1), ctx.once('k', effect).catch(messageOf)),
    );
    expect(text).toContain('"k" is used twice');
    expect(effect).not.toHaveBeenCalled();
  });

  it.each<typeof script>([
    (ctx) => ctx.confirm('in', 'Sure?'),
    (ctx) => ctx.once('in', effect),
    (ctx) => ctx.onCommit(effect),
  ])('22: throws for a helper inside a step (%#)', async (inner) => {
    const { text } = await run((ctx) =>
      ctx.once('out', async () => (await setImmediate(), inner(ctx))).catch(messageOf),
    );
    expect(text).toContain('inside "out"');
    expect(effect).not.toHaveBeenCalled();
  });

  it.each([true, false])('22: throws for a context used after its call (used before: %s)', async (used) => {
    let kept!: ElicitContext;
    await run((ctx) => ((kept = ctx), used && ctx.memo('k', () => 1)));
    await expect(kept.once('late', effect)).rejects.toThrow('has ended');
    await expect(kept.confirm('ask', 'Sure?')).rejects.toThrow('has ended');
    expect(() => kept.onCommit(effect)).toThrow('has ended');
    expect(effect).not.toHaveBeenCalled();
  });
});

describe('an injected context', () => {
  it('keeps concurrent calls apart in a nested singleton', async () => {
    const chain = async (who: string) => {
      const first = await callTool(t, 'nested', { who });
      return [first.asked.ok.message, (await first.answer({ ok: YES })).text];
    };
    const names = Array.from({ length: 20 }, (_, index) => `user${index}`);
    expect(await Promise.all(names.map(chain))).toEqual(
      names.map((who) => [`Charge ${who}?`, `charged ${who}`]),
    );
  });

  it('just runs steps for REST, and refuses to ask', async () => {
    script = async (ctx) => [
      ctx.onCommit(effect),
      await ctx.memo('m', () => 1),
      await ctx.once('o', ({ idempotencyKey }) => typeof idempotencyKey),
      await ctx.confirm('ok', 'Sure?').catch(messageOf),
    ];
    expect(await (await fetch(`${t.origin}/rest`)).json()).toEqual([
      null,
      1,
      'string',
      expect.stringContaining('no MCP client'),
    ]);
    await until(() => effect.mock.calls.length === 1);
  });
});
