import { Exclude, Expose, instanceToPlain, Transform, Type } from 'class-transformer';
import fc from 'fast-check';
import { stringify } from '../../lib/schema/serialization/serialize.js';

const json = (value) => JSON.parse(stringify(value)!);
const make = (type, fields) => Object.assign(new type(), fields);

class Account {
  id = 1;
  @Exclude() password = 'secret';
}

class User extends Account {
  @Expose({ name: 'full_name' }) name?: string;
  @Expose({ groups: ['admin'] }) salary?: number;
  @Exclude({ toClassOnly: true }) role?: string;
  @Transform(({ value }) => value?.slice(-2), { toPlainOnly: true })
  @Transform(({ value }) => value && `${value}!`)
  @Transform(() => 'in', { toClassOnly: true })
  @Transform(() => 'admin', { groups: ['admin'] })
  card?: string;
  @Type(() => Account) boss?: Account;
  @Type(() => String) codes?: unknown;
  @Expose() get initial() {
    return this.name?.[0];
  }
  @Expose({ name: 'twice' }) double() {
    return this.id * 2;
  }
}

@Exclude()
class Summary {
  @Expose() id?: number;
  @Expose() @Type(() => User) users?: User[];
}

class Cat {
  @Exclude() chip = 1;
}
class Dog {
  @Exclude() vet = 1;
}
class Owner {
  @Type(() => Object, {
    discriminator: {
      property: 'kind',
      subTypes: [
        { name: 'cat', value: Cat },
        { name: 'dog', value: Dog },
      ],
    },
  })
  pets?: unknown;
}

describe('stringify', () => {
  it('agrees with instanceToPlain', () => {
    const text = fc.string();
    const some = (fields) => fc.record(fields, { requiredKeys: [] });
    const of = (type, fields) => some(fields).map((values) => make(type, values));
    const key = fc.constantFrom('a', 'b', 'password');
    const { value } = fc.letrec((tie) => {
      const user = {
        name: text,
        salary: fc.nat(),
        role: text,
        card: text,
        codes: fc.array(fc.nat()),
        more: tie('value'),
      };
      const boss = fc.option(some({ id: fc.nat(), password: text }));
      const pet = fc.oneof(of(Cat, { vet: text }), of(Dog, { chip: text }));
      return {
        value: fc.oneof(
          { maxDepth: 4 },
          fc.oneof(text, fc.double(), fc.boolean(), fc.date(), fc.constant(null), fc.constant(undefined)),
          of(User, { ...user, boss }),
          of(Summary, { id: fc.nat(), secret: text, users: fc.array(some(user), { maxLength: 2 }) }),
          of(Owner, { pets: fc.oneof(pet, fc.array(pet)) }),
          fc.array(tie('value'), { maxLength: 3 }),
          fc.array(tie('value'), { maxLength: 3 }).map((items) => new Set(items)),
          fc.dictionary(key, tie('value'), { noNullPrototype: true }),
        ),
      };
    });
    fc.assert(
      fc.property(value, (data) => {
        expect(json({ data })).toEqual(JSON.parse(JSON.stringify(instanceToPlain({ data }))));
      }),
      { seed: 7, numRuns: 1000 },
    );
  });

  it('writes what JSON lacks', () => {
    const value = {
      big: 2n ** 64n,
      map: new Map([[1, new Set([new Account()])]]),
      bytes: [Buffer.from('hi'), new Uint8Array([0, 104, 105]).subarray(1)],
    };
    expect(json(value)).toEqual({
      big: '18446744073709551616',
      map: { 1: [{ id: 1 }] },
      bytes: ['aGk=', 'aGk='],
    });
    expect(stringify(undefined)).toBeUndefined();
  });

  it('keeps __proto__ as data, and never calls an unexposed function', () => {
    const call = jest.fn();
    expect(
      stringify(
        new Map<string, unknown>([
          ['__proto__', { a: 1n }],
          ['call', call],
        ]),
      ),
    ).toBe('{"__proto__":{"a":"1"}}');
    expect(stringify(make(Account, { call }))).toBe('{"id":1}');
    expect(call).not.toHaveBeenCalled();
  });

  it('hides what either the declared class or the real one excludes', () => {
    expect(json(make(User, { boss: make(Cat, { password: 'x', id: 2 }) })).boss).toEqual({ id: 2 });
  });

  it.each([
    ['spreads itself', (self) => ({ ...self })],
    ['returns itself', (self) => self],
    ['calls instanceToPlain', (self) => instanceToPlain(self)],
    ['converts deeply', (self) => JSON.parse(JSON.stringify({ ...self }))],
  ])('applies decorators once behind a toJSON() that %s', (_, convert) => {
    class Document extends User {
      toJSON() {
        return convert(this);
      }
    }
    const result = json(make(Document, { name: 'Al', card: '1234', salary: 9, friends: [new Account()] }));
    expect(result).toMatchObject({ full_name: 'Al', card: json(make(User, { card: '1234' })).card });
    expect(result.friends).toEqual([{ id: 1 }]);
    expect(JSON.stringify(result)).not.toMatch(/secret|salary/);
  });

  it('respects what toJSON() wraps or replaces', () => {
    class Wrapped extends Account {
      toJSON() {
        return { data: { ...this } };
      }
    }
    expect(json([new Wrapped(), { toJSON: () => [new Account()] }, { toJSON: () => '1.50' }])).toEqual([
      { data: { id: 1 } },
      [{ id: 1 }],
      '1.50',
    ]);
  });

  it('hides what the entity in a MikroORM Ref excludes', () => {
    const entity = new Account();
    expect(json({ entity, unwrap: () => entity, toJSON: () => ({ ...entity }) })).toEqual({ id: 1 });
  });

  it('names the path of a cycle, and allows a repeated object', () => {
    const order: any = { lines: [{}] };
    expect(json([order, order])).toHaveLength(2);
    order.lines[0].order = order;
    expect(() => stringify({ order })).toThrow('circular at order.lines[0].order.');
  });
});
