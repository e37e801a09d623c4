// Adds a fixture of what today's code stores and hands out. It never replaces one.
// Usage: node -r ./test/support/register.cjs test/formats/record.ts <name>
import 'reflect-metadata';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { McpNotifier } from 'nest-mcp-kit';
import { begin, YES } from '../elicitation/dialogue.js';
import { startRedis, type TestRedis } from '../support/redis.js';
import { readKeys } from './keys.js';
import { ORDER, PRICES, REFUND, startShop, type TestShop } from './shop.js';

async function recordEvent(redis: TestRedis, shop: TestShop) {
  const subscriber = redis.client.duplicate();
  await subscriber.psubscribe('*');
  const heard = once(subscriber, 'pmessage');
  await shop.app.get(McpNotifier).resourceUpdated(PRICES);
  const [, channel, message] = await heard;
  subscriber.disconnect();
  return { channel, message };
}

async function recordCalls(shop: TestShop) {
  const lastQuestion = async () => (await begin(shop.wire, 'tools/call', ORDER)).answer({ buy: YES });
  const [open, finished] = [await lastQuestion(), await lastQuestion()];
  await finished.answer({ ship: YES });
  await shop.wire.send('tools/call', REFUND);

  const finishedTask = await shop.tasks.start('export', { year: 2025 });
  await shop.tasks.ended(finishedTask);
  const routeTask = await shop.tasks.start('send', { id: '7' });
  await shop.tasks.ended(routeTask);
  const askingTask = await shop.tasks.start('migrate');
  await shop.tasks.asking(askingTask, 'switch');

  const session = await shop.oldClient.initialize();
  await session.send('resources/subscribe', { uri: PRICES });
  const call = await session.begin(ORDER.name, ORDER.arguments);
  call.leave();
  return {
    openState: open.result.requestState,
    finishedState: finished.result.requestState,
    finishedTask,
    routeTask,
    askingTask,
    sessionId: session.headers['mcp-session-id'],
    questionId: call.first.id,
    cursor: (await shop.wire.send('tools/list')).result.nextCursor,
  };
}

async function record(name: string) {
  const redis = await startRedis();
  try {
    const shop = await startShop(redis.url);
    const event = await recordEvent(redis, shop);
    const handedOut = await recordCalls(shop).finally(shop.close);
    const api = await startShop(redis.url, false);
    const queuedTask = await api.tasks.start('export', { year: 2026 }).finally(api.close);
    const keys = await readKeys(redis.client);
    const fixture = { recordedAt: Date.now(), ...handedOut, queuedTask, event, keys };
    await writeFile(join(__dirname, 'fixtures', `${name}.json`), JSON.stringify(fixture), { flag: 'wx' });
  } finally {
    await redis.stop();
  }
}

if (!process.argv[2]) throw new Error('Name the fixture after its format, such as v2.');
void record(process.argv[2]);
