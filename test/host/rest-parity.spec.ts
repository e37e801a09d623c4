import {
  Body,
  ClassSerializerInterceptor,
  Controller,
  Get,
  Injectable,
  Post,
  UseInterceptors,
  ValidationPipe,
} from '@nestjs/common';
import {
  Exclude,
  Expose,
  instanceToPlain,
  plainToInstance,
  Transform,
  TransformationType,
} from 'class-transformer';
import { IsNumber, IsOptional, IsString } from 'class-validator';
import { Resource, Tool } from 'nest-mcp-kit';
import { map } from 'rxjs';
import { adapters } from '../support/app.js';
import { useApp } from './support.js';

const Mask = () => Transform(({ value }) => `*${value.slice(-4)}`);

class Invoice {
  @Expose() @Transform(({ value }) => value / 100) total!: number;
  @Expose() @Transform(({ obj }) => obj.user.id) userId!: number;
}

class Statement extends Invoice {
  @Expose({ name: '_id' }) id!: string;
  @Expose() @Transform(({ value }) => `*${value.slice(-4)}`, { toPlainOnly: true }) iban!: string;
  @Expose() @Exclude({ toPlainOnly: true }) margin!: number;
}

class Card {
  @IsString() @Mask() number = '4242424242424242';
}

class Payment {
  @IsNumber() @Transform(({ value }) => value * 100) amount!: number;
  @IsOptional() @IsString() @Mask() card?: string;
  @IsOptional()
  @IsString()
  @Transform(({ value, type }) => (type === TransformationType.CLASS_TO_PLAIN ? value && '***' : value))
  pin?: string;
}
class Receipt extends Payment {}

const mapped = (change) => ({ intercept: (_, next) => next.handle().pipe(map(change)) });
const build = (type, row) => plainToInstance(type, row, { excludeExtraneousValues: true });
const Serialize = (type) => UseInterceptors(mapped((data) => build(type, data)));
const Clone = UseInterceptors(
  mapped((data) => Object.assign(Object.create(Object.getPrototypeOf(data)), data)),
);
const Copy = UseInterceptors(mapped((data) => ({ ...data })));
const row = () => ({ _id: 'a', total: 1234, user: { id: 7 }, iban: 'DE001234', margin: 3 });
const INVOICE = { total: 12.34, userId: 7 };
const MASKED = { number: '*4242' };

/** A route, and a tool of the same name. */
const Both = (name, output?) => (target, key, descriptor) => {
  Get(name)(target, key, descriptor);
  Tool({ name, output })(target, key, descriptor);
};

@Controller()
class Routes {
  @Both('built') built() {
    return { items: [build(Invoice, row())] };
  }
  @Both('built_typed', Invoice) builtTyped() {
    return build(Invoice, row());
  }
  @Copy @Both('copied', Invoice) copied() {
    return build(Invoice, row());
  }
  @Serialize(Invoice) @Both('serialized', Invoice) serialized() {
    return row();
  }
  @UseInterceptors(ClassSerializerInterceptor) @Both('masked', Card) masked() {
    return new Card();
  }
  @Both('adopted', Invoice) adopted() {
    return row();
  }
  @Both('statement') statement() {
    return build(Statement, row());
  }
  @Post('pay') pay(@Body(new ValidationPipe({ transform: true })) payment: Payment) {
    return { amount: payment.amount };
  }
}

@Injectable()
class Service {
  @Serialize(Invoice) @Resource('invoices://all') @Tool({ name: 'list' }) list() {
    return [row()];
  }
  @Serialize(Invoice) @Tool({ name: 'typed', output: Invoice }) typed() {
    const cyclic = row();
    return Object.assign(cyclic, { self: cyclic });
  }
  @Tool({ name: 'echo' }) echo(payment: Payment) {
    return payment;
  }
  @Tool({ name: 'receipt', output: Receipt }) receipt(payment: Payment) {
    return payment;
  }
  @Tool({ name: 'filled' }) filled(payment: Payment) {
    return Object.assign(payment, { card: new Card().number });
  }
  @Tool({ name: 'entity' }) entity() {
    return new Card();
  }
  @Clone @Tool({ name: 'cloned' }) cloned() {
    return new Card();
  }
  @Clone @Tool({ name: 'cloned_row', output: Card }) clonedRow() {
    return { ...new Card() };
  }
  @UseInterceptors(mapped(({ cards }) => cards.get(1))) @Tool({ name: 'picked' }) picked() {
    return { cards: new Map([[1, new Card()]]) };
  }
  @Tool({ name: 'ambiguous' }) ambiguous() {
    return build(Invoice, row());
  }
}

const clientOf = (t) => ({
  tool: async (name, args?) => JSON.parse((await t.wire.call(name, args)).text),
  rest: async (path, init?) => (await fetch(`${t.origin}/${path}`, init)).json(),
});

describe.each(adapters)('a two-way @Transform on %s', (adapter) => {
  const t = useApp({ adapter, controllers: [Routes], providers: [Service] });
  const { tool, rest } = clientOf(t);

  it.each([
    ['built', { items: [INVOICE] }],
    ['built_typed', INVOICE],
    ['copied', INVOICE],
    ['serialized', INVOICE],
    ['masked', MASKED],
  ])('gives what the route %s gives', async (name, expected) => {
    expect([await rest(name), await tool(name)]).toEqual([expected, expected]);
  });

  it('still applies to a row that a route returns for its output', async () => {
    expect(await tool('adopted')).toEqual(INVOICE);
  });

  it('leaves @Exclude and toPlainOnly in force', async () => {
    expect(await tool('statement')).toEqual({ ...INVOICE, id: 'a', iban: '*1234' });
  });

  it('runs once on what an interceptor builds', async () => {
    expect([await tool('list'), await tool('typed')]).toEqual([[INVOICE], INVOICE]);
    const { result } = await t.wire.send('resources/read', { uri: 'invoices://all' });
    expect(JSON.parse(result.contents[0].text)).toEqual([INVOICE]);
  });

  it.each(['echo', 'receipt'])('runs once on the input that %s returns', async (name) => {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"amount":5}' };
    expect(await tool(name, { amount: 5 })).toEqual(await rest('pay', init));
  });

  it('runs again on the input if it asks which way it runs', async () => {
    expect(await tool('echo', { amount: 5, pin: '1234' })).toEqual({ amount: 500, pin: '***' });
  });

  it('masks a value that the method has put in its input', async () => {
    expect(await tool('filled', { amount: 5 })).toEqual({ amount: 500, card: '*4242' });
  });

  it.each(['entity', 'cloned', 'cloned_row', 'picked'])("masks a service's own value: %s", async (name) => {
    expect(await tool(name)).toEqual(MASKED);
  });

  it('logs the field and the fix when it throws', async () => {
    expect((await t.wire.call('ambiguous')).text).toContain('The tool ran');
    expect(t.logs.join()).toMatch(/@Transform of Invoice\.userId failed.*toClassOnly/);
  });
});

class PlainInterceptor {
  intercept = mapped((data) => instanceToPlain(data)).intercept;
}

@Controller()
class Cards {
  @Both('card') card() {
    return new Card();
  }
}

describe.each([
  [
    'a skipped interceptor',
    {
      mcp: { skipInterceptors: [PlainInterceptor] },
      configure: (app) => app.useGlobalInterceptors(new PlainInterceptor()),
    },
  ],
  [
    'middleware',
    {
      configure: (app) =>
        app.use('/card', (_, response, next) => {
          const json = response.json.bind(response);
          response.json = (data) => json(instanceToPlain(data));
          next();
        }),
    },
  ],
  [
    "Fastify's reply serializer",
    {
      adapter: 'fastify' as const,
      configure: (app) =>
        app
          .getHttpAdapter()
          .getInstance()
          .setReplySerializer((data) => JSON.stringify(instanceToPlain(data))),
    },
  ],
])('a route that %s serialises', (_, setup) => {
  const { tool, rest } = clientOf(useApp({ ...setup, controllers: [Cards] }));

  it('keeps its mask', async () => {
    expect([await rest('card'), await tool('card')]).toEqual([MASKED, MASKED]);
  });
});
