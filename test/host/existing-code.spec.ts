import { Readable } from 'node:stream';
import { Injectable, UseGuards, UseInterceptors, UsePipes, ValidationPipe } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Exclude, Expose, Transform } from 'class-transformer';
import { IsDefined, IsInt, IsOptional, IsString, Max } from 'class-validator';
import { Arg, Resource, Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { requestOf, useApp } from './support.js';

class Profile {
  @Expose() @IsString() name!: string;
  @IsOptional() @IsString() role?: string;
}

class Payment {
  @Transform(({ value }) => value * 100, { groups: ['in'], toClassOnly: true }) @IsInt() amount!: number;
  @Expose({ groups: ['in'] }) @IsOptional() @IsString() note?: string;
}

class Patch {
  @IsDefined() @IsString() id!: string;
  @IsInt() @Max(5) stars!: number;
}

class Login {
  @ApiProperty() name!: string;
  @ApiProperty({ writeOnly: true }) password!: string;
  @ApiProperty({ type: 'array', items: { type: 'object', properties: { ip: { type: 'string' } } } })
  devices!: object[];
}

class Row {
  id = 1;
  @Exclude() secret = 'hidden';
}

const pipe = (options) => UsePipes(new ValidationPipe({ transform: true, ...options }));
const guard = (change) => UseGuards({ canActivate: (context) => (change(requestOf(context)), true) });
const interceptor = (change) =>
  UseInterceptors({ intercept: (context, next) => (change(requestOf(context)), next.handle()) });
const stamp = interceptor(({ body }) => (body.createdBy = 'ann'));

@Injectable()
class Desk {
  @pipe({ transformOptions: { excludeExtraneousValues: true } })
  @Tool({ name: 'exposed' })
  exposed(profile: Profile) {
    return profile;
  }
  @pipe({ transformOptions: { groups: ['in'] } }) @Tool({ name: 'grouped' }) grouped(payment: Payment) {
    return { ...payment };
  }
  @pipe({ skipMissingProperties: true }) @Tool({ name: 'patch' }) patch(patch: Patch) {
    return patch;
  }
  @Tool({ name: 'whole' }) whole(patch: Patch) {
    return patch;
  }

  @guard(({ query }) => (query.tenant = '7'))
  @Tool({ name: 'by_query' })
  byQuery(@Arg('tenant', { optional: true }) tenant: number) {
    return { tenant };
  }
  @guard(({ params }) => (params.id = 'mine'))
  @Resource('accounts://{id}')
  @Tool({ name: 'by_param' })
  byParam(@Arg('id') id: string) {
    return id;
  }
  @guard(({ params }) => (params.id = new Row())) @Tool({ name: 'loaded' }) loaded(@Arg('id') id: string) {
    return id;
  }

  @stamp @Tool({ name: 'stamped' }) stamped(profile: Profile) {
    return profile;
  }
  @stamp @pipe({ whitelist: true }) @Tool({ name: 'stripped' }) stripped(profile: Profile) {
    return profile;
  }

  @Tool({ name: 'login', output: Login }) login() {
    return { name: 'Ann', password: 'hidden', devices: [{ ip: '::1', token: 'hidden' }] };
  }

  @Tool({ name: 'generated' }) async *generated() {
    yield new Row();
    yield new Row();
  }
  @Tool({ name: 'bytes' }) bytes() {
    return Readable.from([Buffer.from('a'), Buffer.from('b')]);
  }
  @Tool({ name: 'text' }) text() {
    return Readable.from(['a', 'b'], { objectMode: false }).setEncoding('utf8');
  }
  @Tool({ name: 'endless' }) async *endless() {
    for (;;) yield 'row';
  }
}

describe.each(adapters)('on %s', (adapter) => {
  const t = useApp({ adapter, providers: [Desk], mcp: { limits: { resultBytes: 1000 } } });
  const text = async (name, args = {}) => (await t.wire.call(name, args)).text;
  const data = async (name, args = {}) => JSON.parse(await text(name, args));

  it('lets no client set what excludeExtraneousValues drops', async () => {
    expect(await text('exposed', { name: 'Ann', role: 'admin' })).toContain('unknown key "role"');
  });

  it("applies the pipe's transform groups", async () => {
    expect(await data('grouped', { amount: 5, note: 'hi' })).toEqual({ amount: 500, note: 'hi' });
  });

  it('demands only @IsDefined fields under skipMissingProperties', async () => {
    expect(await data('patch', { id: 'a' })).toEqual({ id: 'a' });
    expect(await text('patch', {})).toContain('id: is required');
    expect(await text('patch', { id: 'a', stars: 6 })).toContain('stars: must be at most 5');
    expect(await text('whole', { id: 'a' })).toContain('stars: is required');
  });

  it('gives the method what a guard forces in the query or the params', async () => {
    expect(await data('by_query', { tenant: 8 })).toEqual({ tenant: 7 });
    expect(await data('by_query')).toEqual({ tenant: 7 });
    expect(await text('by_param', { id: 'theirs' })).toBe('mine');
    const { result } = await t.wire.send('resources/read', { uri: 'accounts://theirs' });
    expect(result.contents[0].text).toBe('mine');
    expect(await text('loaded', { id: 'a' })).toBe('a');
  });

  it('passes on a field that the app adds to the body, unless a whitelist strips it', async () => {
    expect(await data('stamped', { name: 'A' })).toEqual({ name: 'A', createdBy: 'ann' });
    expect(await data('stripped', { name: 'A' })).toEqual({ name: 'A' });
    expect(await text('stamped', { name: 'A', admin: true })).toContain('unknown key "admin"');
    expect(await text('stamped', { name: 'A', createdBy: 'bob' })).toContain('unknown key "createdBy"');
  });

  it('leaves out what swagger marks writeOnly or does not list', async () => {
    expect(await data('login')).toEqual({ name: 'Ann', devices: [{ ip: '::1' }] });
  });

  it('reads a returned stream to its end, within the limit', async () => {
    expect(await data('generated')).toEqual([{ id: 1 }, { id: 1 }]);
    expect(await text('text')).toBe('ab');
    expect((await t.wire.call('bytes')).result.content[0].resource.blob).toBe(btoa('ab'));
    expect(await text('endless')).toContain('larger than the limit');
  });
});
