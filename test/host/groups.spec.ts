import { ClassSerializerInterceptor, Injectable, SerializeOptions, UseInterceptors } from '@nestjs/common';
import { Expose, Transform } from 'class-transformer';
import { IsString } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { startApp } from '../support/app.js';

class Card {
  @IsString() @Transform(({ value }) => value.slice(-4), { groups: ['public'] }) number = '4111111111111111';
  @IsString() @Expose({ groups: ['admin'] }) note = 'internal';
}

@Injectable()
@UseInterceptors(ClassSerializerInterceptor)
@SerializeOptions({ groups: ['public'] })
class Cards {
  @Tool({ name: 'free' }) free() {
    return new Card();
  }
  @Tool({ name: 'typed', output: Card }) typed() {
    return new Card();
  }
  @Tool({ name: 'plain', output: Card }) plain() {
    return { ...new Card() };
  }
}

class Member {
  @IsString() name!: string;
  @IsString() @Expose({ groups: ['admin'] }) note!: string;
}

@Injectable()
class Members {
  @Tool({ name: 'bare', output: Member }) bare() {
    return { name: 'Ann', note: 'internal' };
  }
  @UseInterceptors(ClassSerializerInterceptor)
  @SerializeOptions({ groups: ['admin'] })
  @Tool({ name: 'admin', output: Member })
  admin() {
    return this.bare();
  }
}

it("shows a group's field of a plain result only where the serializer names the group", async () => {
  const { wire, close } = await startApp({ providers: [Members] });
  const replies = await Promise.all([wire.call('bare'), wire.call('admin')]).finally(close);
  expect(replies.map(({ result }) => result.structuredContent)).toEqual([
    { name: 'Ann' },
    { name: 'Ann', note: 'internal' },
  ]);
});

it.each(['free', 'typed', 'plain'])("applies the serializer's groups to a %s result", async (name) => {
  const app = await startApp({ providers: [Cards] });
  const { result } = await app.wire.call(name);
  await app.close();
  expect(result.structuredContent).toEqual({ number: '1111' });
});
