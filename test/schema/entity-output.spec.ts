import {
  ApiExtraModels,
  ApiHideProperty,
  ApiProperty,
  ApiSchema,
  getSchemaPath,
  refs,
} from '@nestjs/swagger';
import { Expose, Transform } from 'class-transformer';
import { IsOptional, IsString } from 'class-validator';
import { z } from 'zod';
import { output, written } from './support.js';

describe("an entity's getters", () => {
  class Member {
    #id = 'm1';
    get id() {
      return this.#id;
    }
    get undeclared() {
      throw new Error('read');
    }
    get posts() {
      return Promise.reject(new Error('a lazy relation'));
    }
  }
  class Document extends Member {
    _doc = { name: 'Ann', password: 'secret' };
    get password() {
      return this._doc.password;
    }
    toJSON() {
      return { name: this._doc.name };
    }
  }
  class View {
    @IsString() id!: string;
    @IsOptional() @IsString() name?: string;
    @IsOptional() @IsString() password?: string;
    @IsOptional() @IsString({ each: true }) posts?: string[];
  }
  class Transformed extends View {
    @Transform(({ value }) => value, { toPlainOnly: true }) declare name?: string;
  }

  it.each([
    ['a DTO', [View]],
    ['a DTO with a transform', [Transformed]],
    [
      'zod',
      z.array(z.object({ id: z.string(), name: z.string().optional(), password: z.string().optional() })),
    ],
  ])('fill what %s declares, unless toJSON() withholds it', async (_, schema) => {
    expect(await written(schema, [new Member(), new Document()])).toEqual([
      { id: 'm1' },
      { id: 'm1', name: 'Ann' },
    ]);
  });

  it.each([View, Transformed])('do not show a private field that toJSON() leaves out', async (view) => {
    class Account extends Member {
      #password = 'secret';
      get password() {
        return this.#password;
      }
      toJSON() {
        return { name: 'Ann' };
      }
    }
    expect(await written(view, new Account())).toEqual({ id: 'm1', name: 'Ann' });
  });

  it.each([View, Transformed])('are read in a nested row, and never from its neighbour', async (view) => {
    class Team {
      @ApiProperty({ type: [view] }) members!: View[];
    }
    const members = ['Ann', 'Bob'].map((name) => Object.assign(new Member(), { name }));
    const team = (names) => ({ members, toJSON: () => ({ members: names.map((name) => ({ name })) }) });
    expect(await written(Team, team(['Ann']))).toEqual({ members: [{ id: 'm1', name: 'Ann' }] });
    expect((await written(Team, team(['Bob']))).issues).toMatchObject([{ path: 'members[0].id' }]);
  });

  it('give a transform the values behind toJSON()', async () => {
    class Dated {
      @Expose() @Transform(({ value }) => value.getTime()) at!: number;
      @Expose() @Transform(({ obj }) => obj.owner.id) ownerId!: string;
    }
    const row = { at: new Date(5), owner: new Document(), toJSON: () => ({ at: row.at, owner: {} }) };
    expect(await written(Dated, row)).toEqual({ at: 5, ownerId: 'm1' });
  });

  it('are not read for an object with free keys', async () => {
    expect(await written({ type: 'object' }, new Member())).toEqual({});
  });
});

describe("swagger's metadata", () => {
  class Cat {
    @ApiProperty() lives!: number;
    @ApiProperty() @Transform(({ value }) => value?.slice(-2), { toPlainOnly: true }) chip!: string;
  }
  @ApiSchema({ name: 'Hound' })
  class Dog {
    @ApiProperty() breed!: string;
  }
  const [cat, dog] = [{ lives: 9, chip: '34' }, { breed: 'pug' }];
  const [catRow, dogRow] = [
    { lives: 9, chip: '34', vet: 'x', cost: 1 },
    { breed: 'pug', cost: 1 },
  ];
  const $ref = getSchemaPath(Cat);

  function holding(api, models: any[] = [Cat, Dog]) {
    @ApiExtraModels(...models)
    class Home {
      @ApiProperty(api) pet!: unknown;
    }
    return Home;
  }

  it.each([
    ['$ref', { $ref }, { ...catRow, chip: '1234' }, cat],
    ['allOf', { allOf: [{ $ref }] }, { ...catRow, chip: '1234' }, cat],
    ['items', { type: 'array', items: { $ref } }, [{ ...catRow, chip: '1234' }], [cat]],
    ['a record', { type: 'object', additionalProperties: { $ref } }, { a: catRow }, { a: cat }],
    ['properties', { type: 'object', properties: { a: { $ref } } }, { a: catRow, b: 1 }, { a: cat }],
    ['oneOf', { oneOf: refs(Cat, Dog) }, dogRow, dog],
    ['a list of oneOf', { oneOf: refs(Cat, Dog), isArray: true }, [catRow, dogRow], [cat, dog]],
    [
      'anyOf with scalars',
      { type: 'array', items: { anyOf: [{ $ref }, { type: 'string' }, { type: 'null' }] } },
      [catRow, 'a', null],
      [cat, 'a', null],
    ],
    [
      'allOf of several',
      { allOf: [...refs(Cat, Dog), { properties: { age: { type: 'number' } } }] },
      { ...catRow, ...dogRow, age: 2 },
      { ...cat, ...dog, age: 2 },
    ],
  ])('reduces a result by %s', async (_, api, pet, expected) => {
    expect(await written(holding(api), { pet })).toEqual({ pet: expected });
  });

  it('follows a class that refers to itself', async () => {
    @ApiExtraModels(Dog)
    class Node {
      @ApiProperty({ allOf: [{ $ref: getSchemaPath('Node') }, ...refs(Dog)], required: false })
      next?: unknown;
    }
    expect(await written(Node, { next: { ...dogRow, next: dogRow } })).toEqual({
      next: { ...dog, next: dog },
    });
  });

  it('refuses a $ref whose class it cannot find', () => {
    expect(() => output(holding({ $ref }, []))).toThrow(/Home\.pet: .*Add @ApiExtraModels\(Cat\)/);
  });

  const hidden = {};
  ApiHideProperty()(hidden, 'field');
  // In older versions of swagger, the decorator leaves no trace at run time.
  (Reflect.getMetadataKeys(hidden, 'field').length > 0 ? it : it.skip)(
    'leaves out an @ApiHideProperty field',
    async () => {
      class Patient extends Cat {
        @ApiHideProperty() @IsString() vet!: string;
      }
      expect(Object.keys(output(Patient).jsonSchema.properties!)).toEqual(['lives', 'chip']);
      expect(await written(Patient, catRow)).toEqual(cat);
    },
  );
});
