import { deepEqual, equal } from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import type { TaskFields, TaskStore } from '../tasks/store/task.store.js';
import { type ContractCase, LONG_MS, pastShort, SHORT_MS } from './contract-case.js';

async function check(
  reading: ReturnType<TaskStore['read']>,
  revision: number,
  fields: TaskFields,
): Promise<void> {
  const task = await reading;
  deepEqual({ revision: task?.revision, fields: { ...task?.fields } }, { revision, fields });
}

async function winners(attempt: (index: string) => Promise<boolean>): Promise<string[]> {
  const indexes = Array.from({ length: 50 }, (_, index) => String(index));
  const outcomes = await Promise.all(indexes.map(attempt));
  return indexes.filter((_, index) => outcomes[index]);
}

/** `id` is fresh, and serves as a key or as an owner. */
const cases: Record<string, (store: TaskStore, id: string) => Promise<void>> = {
  async 'does not create a task by updating it'(store, id) {
    equal(await store.update(id, 0, { x: '1' }, LONG_MS), false);
    equal(await store.read(id), undefined);
    equal(await store.read(id, 'x'), undefined);
  },

  async 'lets one of many concurrent creations win'(store, id) {
    const [x = '', ...others] = await winners((x) => store.create(id, { x }, LONG_MS));
    deepEqual(others, []);
    await check(store.read(id), 0, { x });
  },

  async 'lets one of many concurrent updates win'(store, id) {
    await store.create(id, { x: 'first' }, LONG_MS);
    const [x = '', ...others] = await winners((x) => store.update(id, 0, { x }, LONG_MS));
    deepEqual(others, []);
    equal(await store.update(id, 2, { x: 'early' }, LONG_MS), false);
    await check(store.read(id), 1, { x });
  },

  async 'merges fields, and reads one alone'(store, id) {
    const long = 'x'.repeat(200_000);
    await store.create(id, { x: '1', long }, LONG_MS);
    await store.update(id, 0, { x: '2', '+y': '007' }, LONG_MS);
    await check(store.read(id), 1, { x: '2', '+y': '007', long });
    await check(store.read(id, 'x'), 1, { x: '2' });
    await check(store.read(id, 'absent'), 1, {});
  },

  async 'expires a task at the time that its creation set'(store, id) {
    await store.create(id, { x: '1' }, SHORT_MS);
    await pastShort();
    equal(await store.read(id), undefined);
    equal(await store.update(id, 0, { x: '2' }, LONG_MS), false);
  },

  async 'takes the time to live from an update, unless it is refused'(store, id) {
    await store.create(id, { x: '1' }, LONG_MS);
    await store.update(id, 1, { x: '2' }, SHORT_MS);
    await pastShort();
    equal(await store.update(id, 0, { x: '3' }, SHORT_MS), true);
    await pastShort();
    equal(await store.read(id), undefined);
  },

  async "caps each owner's tasks under concurrent reservations"(store, id) {
    equal((await winners((key) => store.reserve(id, key, LONG_MS, 3))).length, 3);
    equal(await store.reserve(`${id}-other`, 'a', LONG_MS, 3), true);
  },

  async 'counts a task once, until it is freed'(store, id) {
    equal(await store.reserve(id, 'a', LONG_MS, 1), true);
    equal(await store.reserve(id, 'a', LONG_MS, 1), true);
    await store.free(id, 'unknown');
    equal(await store.reserve(id, 'b', LONG_MS, 1), false);
    await store.free(id, 'a');
    equal(await store.reserve(id, 'b', LONG_MS, 1), true);
  },

  async 'ends each reservation at its own time'(store, id) {
    await store.reserve(id, 'a', LONG_MS, 2);
    await store.reserve(id, 'b', SHORT_MS, 2);
    await pastShort();
    equal(await store.reserve(id, 'c', LONG_MS, 2), true);
    equal(await store.reserve(id, 'd', LONG_MS, 2), false);
  },
};

/**
 * What every `TaskStore` must do, for any test runner. Each case uses tasks of its own.
 *
 * @example for (const { name, run } of taskStoreContract(() => store)) it(name, run);
 */
export function taskStoreContract(createStore: () => TaskStore | Promise<TaskStore>): ContractCase[] {
  return Object.entries(cases).map(([name, verify]) => ({
    name,
    run: async () => verify(await createStore(), randomUUID()),
  }));
}
