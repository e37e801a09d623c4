import { Injectable } from '@nestjs/common';
import { Type } from 'class-transformer';
import { IsBoolean, IsIn, IsInt, IsOptional, IsString, Max, ValidateNested } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { useApp } from './fixture.js';

class LineDto {
  @IsString() sku!: string;
  @IsOptional() @IsInt() count?: number;
}

class SearchDto {
  @IsOptional() @IsIn(['open', 'paid']) status?: string;
  @IsOptional() @IsInt() @Max(50) limit: number = 20;
  @IsOptional() @IsBoolean() late?: boolean;
  @IsOptional() @ValidateNested({ each: true }) @Type(() => LineDto) lines?: LineDto[];
}

@Injectable()
class OrdersService {
  runs = 0;

  @Tool({ name: 'search' })
  search(query: SearchDto) {
    this.runs++;
    return query;
  }
}

describe('tool arguments', () => {
  const t = useApp({ providers: [OrdersService] });
  const exact = useApp({ providers: [OrdersService], mcp: { validation: { repair: false } } });

  it.each([
    [undefined, { limit: 20 }],
    [null, { limit: 20 }],
    [{ limit: null }, { limit: 20 }],
    [
      { limit: '5', late: 'false' },
      { limit: 5, late: false },
    ],
    [{ lines: '[{"sku":"7","count":"2"}]' }, { limit: 20, lines: [{ sku: '7', count: 2 }] }],
  ])('reads %j as %j', async (args, expected) => {
    expect((await t.wire.call('search', args)).result.structuredContent).toEqual(expected);
  });

  it.each([
    [{ stauts: 'open' }, [/stauts.*status/]],
    [
      { status: 'lost', limit: 51, lines: [{ sku: 1 }] },
      [/status.*open.*paid/, /limit.*50/, /lines\[0\]\.sku.*string/],
    ],
  ])('refuses %j without running the method', async (args, patterns) => {
    const { runs } = t.app.get(OrdersService);
    const { result, text } = await t.wire.call('search', args);
    expect(result.isError).toBe(true);
    for (const pattern of patterns) expect(text).toMatch(pattern);
    expect(t.app.get(OrdersService).runs).toBe(runs);
  });

  it('repairs nothing when told not to', async () => {
    expect((await exact.wire.call('search', { limit: '5' })).result.isError).toBe(true);
  });

  it.each([{ name: 'search', arguments: [] }, { name: 'search', arguments: 5 }, { name: '__proto__' }, {}])(
    'answers the params %j with a protocol error',
    async (params) => {
      expect((await t.wire.send('tools/call', params)).error.code).toBe(-32602);
    },
  );
});
