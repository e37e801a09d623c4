import { type CallHandler, Injectable, UseInterceptors } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { catchError, of, retry } from 'rxjs';
import { useApp } from '../protocol/fixture.js';

const committed: number[] = [];
let attempts = 0;

function failFirst(ctx: ElicitContext) {
  const attempt = ++attempts;
  ctx.onCommit(() => committed.push(attempt));
  if (attempt === 1) throw new Error('first');
  return 'done';
}

@Injectable()
class Desk {
  @UseInterceptors({
    intercept: (_, next: CallHandler) => next.handle().pipe(catchError(() => of('hidden'))),
  })
  @Tool({ name: 'hidden' })
  hidden(ctx: ElicitContext) {
    return failFirst(ctx);
  }

  @UseInterceptors({ intercept: (_, next: CallHandler) => next.handle().pipe(retry(1)) })
  @Tool({ name: 'retried' })
  retried(ctx: ElicitContext) {
    return failFirst(ctx);
  }
}

const t = useApp({ providers: [Desk] });
beforeEach(() => void (attempts = committed.length = 0));

it('14: runs no hook of a method whose failure an interceptor hides', async () => {
  expect((await t.wire.call('hidden')).text).toBe('hidden');
  expect(committed).toEqual([]);
});

it('14: runs only the hooks of the attempt that succeeded', async () => {
  expect((await t.wire.call('retried')).text).toBe('done');
  expect(committed).toEqual([2]);
});
