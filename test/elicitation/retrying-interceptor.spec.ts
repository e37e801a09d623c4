import { type CallHandler, Injectable, UseInterceptors } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { merge, retry } from 'rxjs';
import { useApp } from '../protocol/fixture.js';
import { callTool, YES } from './dialogue.js';

let attempts = 0;
let charges = 0;

function deadlockOnce() {
  if (++attempts === 1) throw new Error('deadlock');
  return 'done';
}

@Injectable()
@UseInterceptors({ intercept: (_, next: CallHandler) => next.handle().pipe(retry(1)) })
class Desk {
  @Tool({ name: 'unedited', confirm: 'Sure?' })
  unedited() {
    return deadlockOnce();
  }

  @Tool({ name: 'pay' })
  async pay(ctx: ElicitContext) {
    await ctx.confirm('confirm', 'Sure?');
    await ctx.once('charge', () => ++charges);
    return deadlockOnce();
  }

  @UseInterceptors({ intercept: (_, next: CallHandler) => merge(next.handle(), next.handle()) })
  @Tool({ name: 'hedged' })
  hedged(ctx: ElicitContext) {
    return ctx.once('charge', () => ++charges);
  }
}

const t = useApp({ providers: [Desk] });
beforeEach(() => void (attempts = charges = 0));

it.each([
  ['unedited', 0],
  ['pay', 1],
])('replays the helpers of %s when an interceptor retries it', async (name, expected) => {
  const turn = await (await callTool(t, name)).answer({ confirm: YES });
  expect([turn.text, attempts, charges]).toEqual(['done', 2, expected]);
});

it('keeps a refusal through a retry', async () => {
  const turn = await (await callTool(t, 'unedited')).answer({ confirm: { action: 'decline' } });
  expect([turn.text, attempts]).toEqual(['The user did not confirm, so nothing was done.', 0]);
});

it('starts no step twice for attempts that overlap', async () => {
  await callTool(t, 'hedged');
  expect(charges).toBe(1);
});
