import { deepEqual, equal } from 'node:assert/strict';
import type { Claim, RecordFields, RequestStateStore } from '../elicitation/store/request-state.store.js';
import { type ContractCase, pastShort, SHORT_MS } from './contract-case.js';
import { RecordProbe } from './record-probe.js';

const mark = { field: 'mark', value: 'first' };

function check(claim: Claim, status: Claim['status'], fields: RecordFields = {}): void {
  deepEqual({ status: claim.status, fields: { ...claim.fields } }, { status, fields });
}

const cases: Record<string, (record: RecordProbe) => Promise<void>> = {
  async 'creates a record only when asked to'(record) {
    check(await record.claim('a', { mark }), 'missing');
    equal(await record.write('a', { x: '1' }), false);
    await record.abandon('a');
    check(await record.claim('b'), 'missing');
    check(await record.claim('c', { create: 'evictable' }), 'claimed');
    check(await new RecordProbe(record.store).create('d'), 'claimed');
  },

  async 'gives the lease to one of many concurrent claims'(record) {
    const claims = await Promise.all(Array.from({ length: 50 }, (_, index) => record.create(`h${index}`)));
    equal(claims.filter(({ status }) => status === 'claimed').length, 1);
    equal(claims.filter(({ status }) => status === 'busy').length, 49);
  },

  async 'shows a busy record and leaves it unchanged'(record) {
    await record.create('a');
    await record.write('a', { x: '1' });
    check(await record.create('b', { mark }), 'busy', { x: '1' });
    equal(await record.write('b', { x: '2' }, { leaseMs: 0 }), false);
    await record.abandon('b');
    check(await record.claim('c'), 'busy', { x: '1' });
  },

  async 'merges, replaces and deletes fields'(record) {
    await record.create('a');
    equal(await record.write('a', { x: '1', y: '2', z: '3' }), true);
    equal(await record.write('a', { x: '4', y: null, absent: null }, { leaseMs: 0 }), true);
    check(await record.create('b'), 'claimed', { x: '4', z: '3' });
  },

  async 'keeps any text, apart from its own bookkeeping'(record) {
    const fields = { holder: 'b', until: '0', version: '', 'f:x': '\r\n"é😀', long: 'x'.repeat(200_000) };
    await record.create('a', { mark: { field: 'constructor', value: '007' } });
    await record.write('a', fields);
    check(await record.claim('b'), 'busy', { ...fields, constructor: '007' });
  },

  async 'refuses a holder that gave up its lease'(record) {
    await record.create('a');
    await record.write('a', {}, { leaseMs: 0 });
    equal(await record.write('a', { x: '1' }), false);
    equal(await record.write('a', {}, { leaseMs: 0, ttlMs: 0 }), false);
    check(await record.claim('b'), 'claimed');
  },

  async 'passes on a lease that ran out, and fences its holder off'(record) {
    await record.create('a', { leaseMs: SHORT_MS, mark });
    check(await record.claimWhenFree('b'), 'claimed', { mark: 'first' });
    equal(await record.write('a', { x: '1' }), false);
    await record.abandon('a');
    check(await record.claim('c'), 'busy', { mark: 'first' });
  },

  async 'lets a slow holder write and renew while nobody took over'(record) {
    await record.create('a', { leaseMs: SHORT_MS });
    await pastShort();
    equal(await record.write('a', { x: '1' }), true);
    await pastShort();
    check(await record.claim('b'), 'busy', { x: '1' });
  },

  async 'neither replaces nor removes the mark of an earlier claim'(record) {
    check(await record.create('a', { leaseMs: SHORT_MS, mark }), 'claimed');
    check(await record.claimWhenFree('b', { mark: { ...mark, value: 'second' } }), 'claimed', {
      mark: 'first',
    });
    await record.abandon('b');
    check(await record.claim('c'), 'claimed', { mark: 'first' });
  },

  async 'undoes the lease and the mark of an abandoned claim'(record) {
    await record.create('a');
    await record.write('a', { x: '1' }, { leaseMs: 0 });
    await record.claim('b', { mark });
    await record.abandon('b');
    equal(await record.write('b', { x: '2' }), false);
    check(await record.claim('c'), 'claimed', { x: '1' });
  },

  async 'keeps what a holder wrote before it abandoned'(record) {
    await record.create('a', { mark });
    await record.write('a', { x: '1' });
    await record.abandon('a');
    check(await record.claim('b'), 'claimed', { x: '1' });
  },

  async 'leaves nothing of a claim that is abandoned before it is answered'(record) {
    await Promise.all([record.create('a', { mark }), record.abandon('a')]);
    check(await record.claim('b'), 'missing');
  },

  async 'deletes a record whose time to live is set to 0'(record) {
    await record.create('a', { mark });
    equal(await record.write('a', { x: '1' }, { leaseMs: 0, ttlMs: 0 }), true);
    check(await record.claim('b'), 'missing');
    check(await record.create('c'), 'claimed');
  },

  async 'expires a record at the time that its claim set'(record) {
    await record.create('a', { ttlMs: SHORT_MS });
    check(await record.claimWhenFree('b'), 'missing');
    equal(await record.write('a', { x: '1' }), false);
  },

  async 'lets a write shorten the time to live'(record) {
    await record.create('a');
    await record.write('a', { x: '1' }, { ttlMs: SHORT_MS });
    check(await record.claimWhenFree('b'), 'missing');
  },

  async 'never lets a claim shorten the time to live'(record) {
    await record.create('a');
    await record.write('a', { x: '1' }, { leaseMs: 0 });
    await record.claim('b', { ttlMs: SHORT_MS });
    await record.abandon('b');
    await pastShort();
    check(await record.claim('c'), 'claimed', { x: '1' });
  },
};

/**
 * What every `RequestStateStore` must do, for any test runner. Each case uses records of its own.
 *
 * @example for (const { name, run } of requestStateStoreContract(() => store)) it(name, run);
 */
export function requestStateStoreContract(
  createStore: () => RequestStateStore | Promise<RequestStateStore>,
): ContractCase[] {
  return Object.entries(cases).map(([name, verify]) => ({
    name,
    run: async () => verify(new RecordProbe(await createStore())),
  }));
}
