import 'reflect-metadata';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import { adapters, startApp } from '../support/app.js';
import { announce } from '../support/instance.js';
import { bankProviders } from './bank.js';
import { breakStore } from './broken-store.js';

const { instance, port, secret, redis, ledger, broken } = JSON.parse(process.env.SETTINGS!);
const agent = new Agent({ keepAlive: true });

// Not fetch, whose own time-outs would fire after a pause.
async function tell(path: string, body: object) {
  const sent = request(ledger + path, { method: 'POST', agent }).end(JSON.stringify({ ...body, instance }));
  const [response] = await once(sent, 'response');
  return Number(await text(response));
}

if (broken) breakStore();

void startApp({
  adapter: adapters[instance % adapters.length],
  port,
  mcp: { secret, limits: { leaseMs: 3000 } },
  imports: [McpRedisModule.forRoot({ url: redis }), McpTasksModule.forRoot()],
  providers: bankProviders(tell),
  configure: (app) => app.useLogger({ log() {}, warn: console.error, error: console.error }),
}).then(announce);
