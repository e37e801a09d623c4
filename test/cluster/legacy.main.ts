import 'reflect-metadata';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { shopProvider } from '../legacy/shop.js';
import { Ledger } from '../retries/ledger.js';
import { startApp } from '../support/app.js';
import { announce } from '../support/instance.js';

const { REDIS_URL, SECRET, LEDGER } = process.env;

void startApp({
  // Longer than a test may take, so that a call which waits for a paused store fails its test.
  mcp: { secret: SECRET, limits: { storeTimeoutMs: 600_000 } },
  imports: [McpRedisModule.forRoot({ url: REDIS_URL! })],
  providers: [shopProvider(new Ledger(LEDGER))],
}).then(announce);
