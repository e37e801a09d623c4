import { Injectable } from '@nestjs/common';
import { Arg, ElicitContext, RequestStateStore, Tool } from 'nest-mcp-kit';
import { startApp, type TestApp } from '../support/app.js';

let app: TestApp;
let charges: number;

@Injectable()
class Till {
  @Tool({ name: 'pay', description: 'Pays at once.', idempotencyKey: 'key' })
  pay(@Arg('key') _key: string, ctx: ElicitContext) {
    return ctx.once('charge', () => `Charge ${++charges}`);
  }
}

/** A first round writes that its step has begun, then the step's value, then the response. */
function failWrites(...failing: number[]) {
  const store = app.app.get(RequestStateStore);
  const write = store.write.bind(store);
  let count = 0;
  jest
    .spyOn(store, 'write')
    .mockImplementation((...args) =>
      failing.includes(++count) ? Promise.reject(new Error('Down')) : write(...args),
    );
}

beforeEach(async () => {
  charges = 0;
  app = await startApp({ providers: [Till] });
});
afterEach(() => app.close());

describe('13: a store that fails in a first round', () => {
  it.each([[[2]], [[3]], [[2, 3]]])(
    'invites no repeat after a step with no key (writes %j)',
    async (failing) => {
      failWrites(...failing);
      const { status, result, text } = await app.wire.call('pay', { key: '' });
      expect([status, result?.isError, charges]).toEqual([200, true, 1]);
      expect(text).toMatch(/^Outcome unknown/);
    },
  );

  it('invites a repeat before the step', async () => {
    failWrites(1);
    expect([(await app.wire.call('pay', { key: '' })).status, charges]).toEqual([503, 0]);
  });

  it('invites a repeat with a key, which gives the outcome', async () => {
    failWrites(2);
    expect((await app.wire.call('pay', { key: 'a' })).status).toBe(503);
    expect((await app.wire.call('pay', { key: 'a' })).text).toBe('Charge 1');
  });
});
