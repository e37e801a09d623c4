import { useChildren } from '../stdio/child.js';
import { VERSION } from '../support/wire.js';

const start = useChildren();

it('answers no malformed notification, and logs why a request was cancelled', async () => {
  const child = start(VERSION);
  const requestId = child.startCall('hold');
  await child.notified('notifications/progress');
  child.write({ method: 'notifications/cancelled', params: [requestId] });
  await child.logged('A notification was ignored');
  child.write({ method: 'notifications/cancelled', params: { requestId, reason: 'Too\nslow' } });
  await child.logged(String.raw`The client cancelled the request "1": "Too\nslow"`);
  expect(await child.end()).toBe(0);
  expect(child.messages).toEqual([]);
});

it('names the missing _meta where no older revision is served', async () => {
  const child = start(VERSION, { legacy: false });
  child.write({ id: 1, method: 'tools/list' });
  expect((await child.answer(1)).error.code).toBe(-32602);
});
