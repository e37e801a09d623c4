import { MemoryTaskStore } from '../../lib/tasks/store/memory-task.store.js';

it('takes no large result once results have overfilled the memory store, but still a change of status', async () => {
  const store = new MemoryTaskStore(100_000);
  for (const key of ['a', 'b', 'c']) await store.create(key, { state: '' }, 60_000);
  const finish = (key: string, size: number) => store.update(key, 0, { state: 'x'.repeat(size) }, 60_000);
  expect([await finish('a', 110_000), await finish('b', 20_000)]).toEqual([true, true]);
  await expect(finish('c', 20_000)).rejects.toThrow('store is full');
  expect(await finish('c', 1000)).toBe(true);
});
