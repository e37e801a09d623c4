import 'reflect-metadata';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { bankProviders } from '../retries/bank.js';
import { Ledger } from '../retries/ledger.js';
import { startApp } from '../support/app.js';
import { announce } from '../support/instance.js';

const { REDIS_URL, SECRETS = '', LEDGER, LIMITS = '{}', SKEW_MS = 0 } = process.env;

const now = Date.now;
Date.now = () => now() + Number(SKEW_MS);

void startApp({
  mcp: { secret: SECRETS.split(','), limits: JSON.parse(LIMITS) },
  imports: REDIS_URL ? [McpRedisModule.forRoot({ url: REDIS_URL })] : [],
  providers: bankProviders(new Ledger(LEDGER)),
}).then(announce);
