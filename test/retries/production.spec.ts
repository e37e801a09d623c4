import { Injectable } from '@nestjs/common';
import { Arg, MemoryRequestStateStore, RequestStateStore, Tool } from 'nest-mcp-kit';
import { bootError, startApp } from '../support/app.js';

@Injectable()
class Bank {
  @Tool({ name: 'pay', idempotencyKey: 'key' }) pay(@Arg('key') key: string) {
    return key;
  }
}

afterEach(() => jest.restoreAllMocks());

it('15: keeps idempotency keys in memory in production only if the app says so', async () => {
  jest.replaceProperty(process, 'env', { ...process.env, NODE_ENV: 'production' });
  expect(await bootError({ providers: [Bank] })).toContain('Bank.pay: its idempotency keys are in memory');

  const store = { provide: RequestStateStore, useValue: new MemoryRequestStateStore() };
  const app = await startApp({ providers: [Bank, store] });
  const { text } = await app.wire.call('pay', { key: 'k' });
  await app.close();
  expect(text).toBe('k');
});
