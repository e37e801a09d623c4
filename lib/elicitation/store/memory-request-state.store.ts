import { LRUCache } from 'lru-cache';
import {
  type Claim,
  type ClaimRequest,
  type RecordFields,
  RequestStateStore,
  type WriteRequest,
} from './request-state.store.js';

interface StoredRecord {
  kept: boolean;
  fields: RecordFields;
  lease?: { holder: string; until: number; marked?: string; created: boolean };
}

const RECORD_OVERHEAD = 400;

const sizeOf = ({ fields }: StoredRecord): number =>
  Object.entries(fields).reduce((size, [name, value]) => size + name.length + value.length, RECORD_OVERHEAD);

const outOfRoom = (): Promise<never> =>
  Promise.reject(new Error('The in-memory store is full. Import McpRedisModule.'));

/** The default store, for one process. Each kind of record may take half of `maxBytes`. */
export class MemoryRequestStateStore extends RequestStateStore {
  readonly shared = false;
  private readonly evictable: LRUCache<string, StoredRecord>;
  private readonly kept: LRUCache<string, StoredRecord>;
  private nextPurge = 0;

  constructor(private readonly maxBytes = 64 * 1024 * 1024) {
    super();
    this.evictable = new LRUCache({ maxSize: Math.ceil(maxBytes / 2), sizeCalculation: sizeOf });
    // Forgetting a kept record would let its effect run again, so a full store refuses new ones instead.
    this.kept = new LRUCache({ maxSize: Number.MAX_SAFE_INTEGER, sizeCalculation: sizeOf });
  }

  claim(id: string, { holder, leaseMs, ttlMs, create, mark }: ClaimRequest): Promise<Claim> {
    const found = this.find(id);
    if (!found && !create) return Promise.resolve({ status: 'missing', fields: {} });
    if (!found && create === 'kept' && this.isFull()) return outOfRoom();
    const { fields = {}, kept = create === 'kept', lease } = found ?? {};
    const now = Date.now();
    if (lease && lease.until > now) return Promise.resolve({ status: 'busy', fields });

    const added = mark && !Object.hasOwn(fields, mark.field) ? mark : undefined;
    const record = {
      kept,
      fields: added ? { ...fields, [added.field]: added.value } : fields,
      lease: { holder, until: now + leaseMs, marked: added?.field, created: !found },
    };
    if (this.isOversize(record)) return outOfRoom();
    this.put(id, record, Math.max(ttlMs, this.cacheOf(record).getRemainingTTL(id)));
    return Promise.resolve({ status: 'claimed', fields });
  }

  write(id: string, { holder, fields, leaseMs, ttlMs }: WriteRequest): Promise<boolean> {
    const record = this.find(id);
    if (record?.lease?.holder !== holder) return Promise.resolve(false);
    const merged = Object.entries({ ...record.fields, ...fields }).filter(([, value]) => value !== null);
    const lease = leaseMs > 0 ? { ...record.lease, until: Date.now() + leaseMs, created: false } : undefined;
    const written = { kept: record.kept, fields: Object.fromEntries(merged) as RecordFields, lease };
    if (ttlMs > 0 && this.isOversize(written)) return outOfRoom();
    this.put(id, written, ttlMs);
    return Promise.resolve(true);
  }

  async abandon(id: string, holder: string): Promise<void> {
    const record = this.find(id);
    if (!record) return;
    const fields = record.lease?.marked === undefined ? {} : { [record.lease.marked]: null };
    const ttlMs = record.lease?.created ? 0 : this.cacheOf(record).getRemainingTTL(id);
    await this.write(id, { holder, fields, leaseMs: 0, ttlMs });
  }

  private find(id: string): StoredRecord | undefined {
    return this.evictable.get(id) ?? this.kept.get(id);
  }

  private cacheOf({ kept }: StoredRecord): LRUCache<string, StoredRecord> {
    return kept ? this.kept : this.evictable;
  }

  private put(id: string, record: StoredRecord, ttl: number): void {
    if (ttl > 0) this.cacheOf(record).set(id, record, { ttl });
    else this.cacheOf(record).delete(id);
  }

  /** The cache would drop such a record without a word. */
  private isOversize(record: StoredRecord): boolean {
    return sizeOf(record) > this.maxBytes / 2;
  }

  private isFull(): boolean {
    const over = (): boolean => this.kept.calculatedSize >= this.maxBytes / 2;
    if (over() && Date.now() >= this.nextPurge) {
      this.nextPurge = Date.now() + 1000;
      this.kept.purgeStale();
    }
    return over();
  }
}
