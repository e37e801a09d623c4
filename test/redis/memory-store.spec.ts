import { MemoryRequestStateStore } from 'nest-mcp-kit';
import { requestStateStoreContract } from 'nest-mcp-kit/testing';
import { until } from '../support/until.js';
import { create, itKeepsTheContract, lease } from './fixtures.js';

describe('MemoryRequestStateStore', () => {
  itKeepsTheContract(() => new MemoryRequestStateStore());

  it('drops the oldest evictable records, and no kept one, when short of room', async () => {
    const store = new MemoryRequestStateStore(10_000);
    await store.claim('kept', create());
    for (let i = 0; i < 100; i++) await store.claim(`e${i}`, { ...create(), create: 'evictable' });
    const claims = await Promise.all(['e0', 'e99', 'kept'].map((id) => store.claim(id, lease('b'))));
    expect(claims.map(({ status }) => status)).toEqual(['missing', 'busy', 'busy']);
  });

  it('refuses new kept records while full, and takes them again once some expire', async () => {
    const store = new MemoryRequestStateStore(1600);
    await store.claim('one', create());
    await store.claim('two', create());
    await expect(store.claim('three', create())).rejects.toThrow('full');
    await store.write('two', { ...lease(), fields: {}, ttlMs: 1 });
    await until(() => store.claim('three', create()).catch(() => false));
    expect((await store.claim('one', lease('b'))).status).toBe('busy');
  });

  it.each(['evictable', 'kept'] as const)(
    'refuses a write that outgrows it and keeps the %s record',
    async (kind) => {
      const store = new MemoryRequestStateStore(10_000);
      await store.claim('id', { ...create(), create: kind });
      await expect(store.write('id', { ...lease(), fields: { x: 'x'.repeat(6000) } })).rejects.toThrow(
        'full',
      );
      expect(await store.claim('id', lease('b'))).toEqual({ status: 'busy', fields: { mark: 'a' } });
    },
  );
});

it('the contract fails a store that does not fence writes', async () => {
  const unfenced = () => Object.assign(new MemoryRequestStateStore(), { write: async () => true });
  const fencing = requestStateStoreContract(unfenced).find(({ name }) => name.includes('fences'))!;
  await expect(fencing.run()).rejects.toMatchObject({ code: 'ERR_ASSERTION' });
});
