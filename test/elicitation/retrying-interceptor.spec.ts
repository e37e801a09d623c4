import assert from 'node:assert';
import { type CallHandler, Injectable, UseInterceptors } from '@nestjs/common';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { map, merge, retry, Subject, take } from 'rxjs';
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

const timeouts = new Subject<void>();
let stalled: () => void;
const hooks: number[] = [];

/** Times the first run out, and holds it until the second has begun. */
function stallFirst(attempt: number) {
  if (attempt > 1) return stalled();
  return new Promise<void>((resolve) => {
    stalled = resolve;
    setImmediate(() => timeouts.next());
  });
}

@Injectable()
@UseInterceptors({
  intercept: (_, next: CallHandler) =>
    merge(next.handle(), timeouts.pipe(map(() => assert.fail('timed out')))).pipe(take(1), retry(1)),
})
class SlowDesk {
  @Tool({ name: 'slow_step' })
  async slowStep(ctx: ElicitContext) {
    const attempt = ++attempts;
    const charge = ctx.once('charge', async () => (await stallFirst(attempt), ++charges));
    if (attempt > 1) await stallFirst(attempt);
    return `charge ${await charge}`;
  }

  @Tool({ name: 'slow_start' })
  async slowStart(ctx: ElicitContext) {
    const attempt = ++attempts;
    await stallFirst(attempt);
    ctx.onCommit(() => hooks.push(attempt));
    return `charge ${await ctx.once('charge', () => ++charges)}`;
  }
}

const t = useApp({ providers: [Desk, SlowDesk] });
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

it('gives a retry the step that a timed-out run is still in', async () => {
  expect([(await callTool(t, 'slow_step')).text, attempts, charges]).toEqual(['charge 1', 2, 1]);
});

it('14: runs no hook that a timed-out run registers late', async () => {
  expect([(await callTool(t, 'slow_start')).text, charges, hooks]).toEqual(['charge 1', 1, [2]]);
});

it('starts no step twice for attempts that overlap', async () => {
  await callTool(t, 'hedged');
  expect(charges).toBe(1);
});
