import { Body, Controller, Get, Module, Param, ParseIntPipe, Post, Query, Req } from '@nestjs/common';
import { IsString } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { adapters, startApp } from '../support/app.js';
class NoteDto {
  @IsString() text!: string;
}
@Controller('orders')
class Orders {
  @Get('latest') latest() {
    return 'latest';
  }
  @Get(':id') @Tool() get(@Param('id') id: string, @Query('n', ParseIntPipe) n: number) {
    return { id, n };
  }
  @Post(':id/notes') @Tool() note(@Param('id') id: string, @Body() note: NoteDto, @Req() req: any) {
    return { id, note, url: req.url };
  }
}
@Module({ controllers: [Orders] })
class M {
  configure(c: any) {
    c.apply((req: any, res: any, next: any) => {
      if (req.headers['x-ok']) return next();
      res.statusCode = 401;
      res.end('{"message":"no"}');
    }).forRoutes(Orders);
  }
}
it.each(adapters)('calls a route through its middleware on %s', async (adapter) => {
  const t = await startApp({ adapter, imports: [M] });
  const wire = t.wire.with({ headers: { 'x-ok': '1' } });
  try {
    expect(await t.wire.call('orders_get', { id: 'a', n: 1 })).toMatchObject({
      status: 401,
      error: { message: 'no' },
    });
    expect((await wire.call('orders_get', { id: 'a/b', n: 1 })).text).toBe('{"id":"a/b","n":1}');
    expect((await wire.call('orders_get', { id: 'latest', n: 1 })).text).toContain('another route');
    expect((await wire.call('orders_note', { id: '7', text: 'x' })).text).toBe(
      '{"id":"7","note":{"text":"x"},"url":"/orders/7/notes"}',
    );
  } finally {
    await t.close();
  }
});
