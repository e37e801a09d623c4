import { Injectable, UseGuards, UseInterceptors } from '@nestjs/common';
import { Exclude } from 'class-transformer';
import { IsString } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { Task } from 'nest-mcp-kit/tasks';
import { requestOf } from '../host/support.js';
import { onBothBackEnds, TaskClient } from './harness.js';

class Memo {
  @IsString() text!: string;
}

class Author {
  id = 'ann';
  @Exclude() salary = 90_000;
}

@Injectable()
@UseGuards({
  canActivate: (context) =>
    Boolean(Object.assign(requestOf(context).body, { by: new Author(), at: new Date(5) })),
})
@UseInterceptors({ intercept: (context, next) => ((requestOf(context).body.source = 'api'), next.handle()) })
class Memos {
  @Task()
  @Tool({ name: 'file' })
  file(memo: Memo) {
    return { ...memo, at: (memo as any).at.getTime() };
  }
}

onBothBackEnds('a field that the app adds to the body', (start) => {
  it('reaches the worker as it reaches an inline call, and only from the app', async () => {
    const app = await start({ providers: [Memos] });
    const client = new TaskClient(app);
    const expected = { text: 'a', by: { id: 'ann' }, at: 5, source: 'api' };
    expect((await app.wire.call('file', { text: 'a' })).result.structuredContent).toEqual(expected);
    expect((await client.resultOf('file', { text: 'a' })).structuredContent).toEqual(expected);
    expect((await client.wire.call('file', { text: 'a', admin: true })).text).toContain(
      'unknown key "admin"',
    );
  });
});
