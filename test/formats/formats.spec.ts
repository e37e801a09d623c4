// The files in fixtures/ stand for what running fleets hold. They are never regenerated or edited: a failure here
// means that an upgrade would break calls and tasks under way. A new format adds a file, with record.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { YES } from '../elicitation/dialogue.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { type Keys, readKeys, writeKeys } from './keys.js';
import { ORDER, PRICES, quote, REFUND, startShop, type TestShop } from './shop.js';

const folder = join(__dirname, 'fixtures');
const load = (file: string) => JSON.parse(readFileSync(join(folder, file), 'utf8'));
const ORDERED = 'reserve book, no coupon, charge book';

let redis: TestRedis;
let shop: TestShop;

/** Starts the app on the fixture's keys, at the time when it was recorded. */
async function restore({ recordedAt, keys }: { recordedAt: number; keys: Keys }, worker = false) {
  const started = performance.now();
  jest.spyOn(Date, 'now').mockImplementation(() => recordedAt + Math.floor(performance.now() - started));
  await writeKeys(redis.client, keys);
  shop = await startShop(redis.url, worker);
}

const ship = (requestState: string) =>
  shop.wire.send('tools/call', { ...ORDER, requestState, inputResponses: { ship: YES } });
const inSession = (id: string) =>
  shop.oldClient.with({ 'mcp-session-id': id, 'mcp-protocol-version': '2025-11-25' });

describeRedis('stored formats', () => {
  beforeAll(async () => void (redis = await startRedis()));
  afterAll(() => redis.stop());
  afterEach(async () => {
    await shop.close();
    jest.restoreAllMocks();
    await redis.flush();
  });

  describe.each(readdirSync(folder))('in %s', (file) => {
    const fixture = load(file);

    it('continue a chain with its answers, memos and steps', async () => {
      await restore(fixture);
      expect((await ship(fixture.openState)).text).toBe(ORDERED);
      expect(shop.effects).toEqual(['charge book']);
      expect(shop.quotes).toEqual([quote()]);
    });

    it('replay a finished chain and an idempotency key', async () => {
      await restore(fixture);
      expect((await ship(fixture.finishedState)).text).toBe(ORDERED);
      expect((await shop.wire.send('tools/call', REFUND)).text).toBe('refund 7');
      expect((await shop.wire.call('refund', { ...REFUND.arguments, amount: 8 })).text).toMatch(
        'already used',
      );
      expect(shop.effects).toEqual([]);
    });

    it('show a finished task', async () => {
      await restore(fixture);
      expect((await shop.tasks.get(fixture.finishedTask)).result).toMatchObject({
        status: 'completed',
        result: { content: [{ text: 'export 2025 for ann' }] },
      });
    });

    it("send a route's task through its middleware", async () => {
      await restore(fixture);
      const { result } = (await shop.tasks.get(fixture.routeTask)).result;
      expect(result.content).toEqual([{ type: 'text', text: 'sent by /parcels/7/send' }]);
    });

    it('run a queued job, and resume a task after its answer', async () => {
      await restore(fixture, true);
      // Before any read of the task, which could queue it again.
      await until(() => shop.effects.length > 0);
      expect((await shop.tasks.ended(fixture.queuedTask)).status).toBe('completed');
      await shop.tasks.update(fixture.askingTask, { switch: YES });
      expect((await shop.tasks.ended(fixture.askingTask)).result.content[0].text).toBe('copy, switch');
      expect(shop.effects).toEqual(['export 2026 for ann', 'switch']);
    });

    it("bring an event to a session's stored subscription", async () => {
      await restore(fixture);
      const stream = await inSession(fixture.sessionId).open();
      const publishing = setInterval(
        () => redis.client.publish(fixture.event.channel, fixture.event.message),
        20,
      );
      try {
        // The bus also reports its own start, as a change of everything. So only a third message is certain to be ours.
        for (let heard = 0; heard < 3;) if ((await stream.next()).params?.uri === PRICES) heard++;
      } finally {
        clearInterval(publishing);
        stream.leave();
      }
      expect(stream.status).toBe(200);
    });

    it('take the answer to a question', async () => {
      await restore(fixture);
      expect(await inSession(fixture.sessionId).answer({ id: fixture.questionId })).toBe(202);
    });

    it('continue a list', async () => {
      await restore(fixture);
      const { result } = await shop.wire.send('tools/list', { cursor: fixture.cursor });
      expect(result.tools.map(({ name }: any) => name)).toEqual(['order', 'refund']);
    });
  });

  describe('of a newer release', () => {
    const fixture = load('v1.json');
    const newer = (text: string) => text.replace(/^v1\b/, 'v99');
    const REFUSAL = /has format 99, which needs a newer nest-mcp-kit/;

    /** The fixture, with `change` applied to the values of some keys. */
    function changed(pattern: RegExp, change: (value: string, before: string) => string) {
      const keys = Object.entries(fixture.keys as Keys).map(([key, values]) => [
        key,
        pattern.test(key) ? values.map((value, index) => change(value, values[index - 1])) : values,
      ]);
      return { ...fixture, keys: Object.fromEntries(keys) };
    }
    const sealedValues = async () =>
      Object.values(await readKeys(redis.client, 'mcp:[st]*'))
        .flat()
        .filter((value) => /^v\d+\./.test(value));

    it('are refused from a client', async () => {
      await restore(fixture);
      expect((await ship(newer(fixture.openState))).error.message).toMatch(REFUSAL);
      expect((await shop.tasks.get(newer(fixture.finishedTask))).error.message).toMatch(REFUSAL);
      const answer = await inSession(fixture.sessionId).fetch({ id: newer(fixture.questionId), result: YES });
      expect(await answer.text()).toMatch(REFUSAL);
      const session = inSession(newer(fixture.sessionId));
      expect((await session.send('resources/subscribe', { uri: PRICES })).status).toBe(404);
      const cursor = Buffer.from(newer(Buffer.from(fixture.cursor, 'base64url').toString())).toString(
        'base64url',
      );
      expect((await shop.wire.send('tools/list', { cursor })).error.message).toMatch('Invalid cursor');
      expect(shop.effects).toEqual([]);
    });

    it('are refused in records, and left as they are', async () => {
      await restore(changed(/^mcp:(state|task):/, newer), true);
      const before = await sealedValues();
      for (const { status, error } of [
        await ship(fixture.openState),
        await shop.wire.send('tools/call', REFUND),
        await shop.tasks.get(fixture.finishedTask),
        await shop.tasks.cancel(fixture.queuedTask),
      ]) {
        expect(error.message).toMatch(REFUSAL);
        expect(status).toBe(503);
      }
      const write = await inSession(fixture.sessionId).send('resources/unsubscribe', { uri: PRICES });
      expect(write.error.message).toMatch(REFUSAL);
      await until(async () => (await sealedValues()).length === before.length);
      expect(await sealedValues()).toEqual(before);
      expect(shop.effects).toEqual([]);
    });

    it("are refused in a hash's layout, which is left as it is", async () => {
      await restore(changed(/^mcp:state:/, (value, before) => (before === 'version' ? '99' : value)));
      const before = await readKeys(redis.client, 'mcp:state:*');
      expect((await shop.wire.send('tools/call', REFUND)).status).toBe(503);
      expect(shop.logs.join()).toMatch('The record has format 99');
      expect(await readKeys(redis.client, 'mcp:state:*')).toEqual(before);
      expect(shop.effects).toEqual([]);
    });

    it('stay queued for a newer worker', async () => {
      await restore(changed(/^mcp:queue:/, newer), true);
      await until(async () => (await redis.client.keys('mcp:queue:*:delayed')).length > 0);
      expect(shop.logs.join()).toMatch('A job of format "v99" is left');
      expect(shop.effects).toEqual([]);
    });
  });
});
