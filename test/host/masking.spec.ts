import { ClassSerializerInterceptor, Injectable, UseInterceptors } from '@nestjs/common';
import { Transform } from 'class-transformer';
import { IsNumber, IsString } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { map } from 'rxjs';
import { startApp } from '../support/app.js';

class CardDto {
  @IsString() @Transform(({ value }) => `*${value.slice(-4)}`, { toPlainOnly: true }) number!: string;
  @IsNumber() @Transform(({ value }) => value / 100, { toPlainOnly: true }) limit!: number;
  @IsString() status!: string;
}

const relabel = {
  intercept: (_: unknown, next: any) =>
    next.handle().pipe(map((card: object) => ({ ...card, status: 'seen' }))),
};
const card = () => ({ number: '4242424242424242', limit: 50_000, status: 'new' });

@Injectable()
class Cards {
  @UseInterceptors(relabel)
  @Tool({ name: 'copied', output: CardDto })
  copied() {
    return card();
  }

  @UseInterceptors(relabel, ClassSerializerInterceptor)
  @Tool({ name: 'serialized', output: CardDto })
  serialized() {
    return card();
  }
}

it.each(['copied', 'serialized'])(
  'transforms a %s result once, though an interceptor changes a field',
  async (name) => {
    const { wire, close } = await startApp({ providers: [Cards] });
    const { result } = await wire.call(name).finally(close);
    expect(result.structuredContent).toEqual({ number: '*4242', limit: 500, status: 'seen' });
  },
);
