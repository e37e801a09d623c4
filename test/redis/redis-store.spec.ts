import { once } from 'node:events';
import { Redis } from 'ioredis';
import { RedisRequestStateStore } from 'nest-mcp-kit/redis';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { boot, type Booted, create, itKeepsTheContract, lease } from './fixtures.js';

describeRedis('RedisRequestStateStore', () => {
  let redis: TestRedis;
  let app: Booted;
  beforeAll(async () => {
    redis = await startRedis();
    app = await boot({ url: redis.url });
  });
  afterEach(async () => {
    const keys = await redis.client.keys('*');
    expect(await Promise.all(keys.map((key) => redis.client.pttl(key)))).not.toContain(-1);
    await redis.flush();
  });
  afterAll(async () => {
    await app?.close();
    await redis.stop();
  });

  describe('from a URL', () => itKeepsTheContract(() => app.store));

  describe("by hand, on an app's client with its own settings", () => {
    let client: Redis;
    beforeAll(() => {
      client = new Redis(redis.url, { keyPrefix: 'shop:', enableAutoPipelining: true, stringNumbers: true });
    });
    afterAll(() => client.quit());
    itKeepsTheContract(() => new RedisRequestStateStore(client));

    it('puts its prefix after that of the client', async () => {
      await new RedisRequestStateStore(client, 'agents:').claim('id', create());
      expect(await redis.client.keys('*')).toEqual(['shop:agents:state:id']);
    });
  });

  it('keeps one key for a record, apart from other prefixes', async () => {
    const other = await boot({ host: '127.0.0.1', port: redis.port, keyPrefix: 'other:' });
    const claims = [await app.store.claim('id', create()), await other.store.claim('id', create('b'))];
    await other.close();
    expect(claims.map(({ status }) => status)).toEqual(['claimed', 'claimed']);
    expect((await redis.client.keys('*')).sort()).toEqual(['mcp:state:id', 'other:state:id']);
  });

  it('lets a claim lengthen the time to live', async () => {
    await app.store.claim('id', create());
    await app.store.write('id', { ...lease(), fields: {}, leaseMs: 0 });
    await app.store.claim('id', { ...lease('b'), ttlMs: 600_000 });
    expect(await redis.client.pttl('mcp:state:id')).toBeGreaterThan(60_000);
  });

  it('sends one EVALSHA for each operation', async () => {
    const operations = async (id: string) => {
      await app.store.claim(id, create());
      await app.store.write(id, { ...lease(), fields: { x: '1' } });
      await app.store.abandon(id, 'a');
    };
    await operations('warm');
    await redis.client.config('RESETSTAT');
    await operations('counted');
    expect((await redis.client.info('commandstats')).match(/cmdstat_(eval|script)[^,]*/g)).toEqual([
      'cmdstat_evalsha:calls=3',
    ]);
  });

  it('keeps abandon behind its claim when Redis has forgotten only the claim script', async () => {
    await app.store.claim('warm', create());
    await redis.client.script('FLUSH');
    await app.store.abandon('warm', 'a');
    await Promise.all([app.store.claim('id', create()), app.store.abandon('id', 'a')]);
    expect(await redis.client.keys('*')).toEqual([]);
  });

  it('refuses a record of a later format', async () => {
    await redis.client.multi().hset('mcp:state:id', 'version', '2').expire('mcp:state:id', 60).exec();
    await expect(app.store.claim('id', create())).rejects.toThrow('The record has format 2');
  });

  it('creates nothing when Redis is out of memory', async () => {
    await redis.client.config('SET', 'maxmemory', '1');
    const outcome = await app.store.claim('id', create()).catch(String);
    await redis.client.config('SET', 'maxmemory', '0');
    expect(outcome).toContain('OOM');
    expect(await redis.client.keys('*')).toEqual([]);
  });

  describe('when a reply is lost and ioredis resends', () => {
    async function resent<T>(operation: () => Promise<T>, meanwhile?: () => Promise<unknown>): Promise<T> {
      const client = app.connection.client as Redis;
      await client.ping();
      const { stream } = client;
      stream.removeAllListeners('data');
      const result = operation();
      await once(stream, 'data');
      await meanwhile?.();
      stream.destroy();
      return result;
    }

    it('answers a claim as it did the first time', async () => {
      expect(await resent(() => app.store.claim('id', create()))).toEqual({ status: 'claimed', fields: {} });
      await app.store.abandon('id', 'a');
      expect(await redis.client.keys('*')).toEqual([]);
    });

    it.each([60_000, 0])('confirms a last write (ttlMs %d) without touching its successor', async (ttlMs) => {
      const other = new RedisRequestStateStore(redis.client);
      await app.store.claim('id', create());
      const written = await resent(
        () => app.store.write('id', { holder: 'a', fields: { x: 'old', mark: null }, leaseMs: 0, ttlMs }),
        async () => {
          await other.claim('id', create('b'));
          await other.write('id', { ...lease('b'), fields: { x: 'new' }, leaseMs: 0 });
        },
      );
      expect(written).toBe(true);
      expect((await other.claim('id', lease('c'))).fields).toEqual({ x: 'new', mark: 'b' });
    });
  });

  it('bounds what waits for a stalled Redis, and leaves nothing of abandoned claims', async () => {
    let refused = 0;
    redis.pause();
    const calls = Array.from({ length: 10_050 }, (_, i) => [
      app.store.claim(`id${i}`, create()).catch(() => refused++),
      app.store.abandon(`id${i}`, 'a').catch(() => {}),
    ]);
    // These fill the queue of abandons, where those of the claims that were sent must still get in.
    const strays = Array.from({ length: 10_000 }, (_, i) =>
      app.store.abandon(`stray${i}`, 'a').catch(() => {}),
    );
    await until(() => refused >= 50).finally(redis.resume);
    await Promise.all(strays);
    await Promise.all(calls.flat());
    expect(refused).toBe(50);
    expect(await redis.client.dbsize()).toBe(0);
  });
});
