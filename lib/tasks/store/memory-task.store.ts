import { LRUCache } from 'lru-cache';
import { type StoredTask, type TaskFields, TaskStore } from './task.store.js';

const RECORD_OVERHEAD = 400;
/** Tasks that were accepted still start until results have taken the store this far past its size. */
const OVERDRAFT = 1.25;

const sizeOf = ({ fields }: StoredTask): number =>
  Object.values(fields).reduce((size, value) => size + value.length, RECORD_OVERHEAD);

/** The default store, for one process. When it is full it refuses new tasks, and never drops a task or a result. */
export class MemoryTaskStore extends TaskStore {
  readonly shared = false;
  private readonly tasks = new LRUCache<string, StoredTask>({
    maxSize: Number.MAX_SAFE_INTEGER,
    sizeCalculation: sizeOf,
  });
  /** For each owner, when each of its live tasks expires. */
  private readonly live = new LRUCache<string, Map<string, number>>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
  });
  private nextPurge = 0;

  constructor(private readonly maxBytes = 128 * 1024 * 1024) {
    super();
  }

  override get overfull(): boolean {
    return this.holds(OVERDRAFT * this.maxBytes);
  }

  create(key: string, fields: TaskFields, ttl: number): Promise<boolean> {
    if (this.tasks.has(key)) return Promise.resolve(false);
    const task = { revision: 0, fields };
    if (this.holds(this.maxBytes - sizeOf(task)))
      return Promise.reject(new Error('The in-memory task store is full. Import McpRedisModule.'));
    this.tasks.set(key, task, { ttl });
    return Promise.resolve(true);
  }

  read(key: string, only?: string): Promise<StoredTask | undefined> {
    const task = this.tasks.get(key);
    if (!task || only === undefined) return Promise.resolve(task);
    const value = task.fields[only];
    return Promise.resolve({ revision: task.revision, fields: value === undefined ? {} : { [only]: value } });
  }

  update(key: string, revision: number, fields: TaskFields, ttl: number): Promise<boolean> {
    const task = this.tasks.get(key);
    if (task?.revision !== revision) return Promise.resolve(false);
    this.tasks.set(key, { revision: revision + 1, fields: { ...task.fields, ...fields } }, { ttl });
    return Promise.resolve(true);
  }

  reserve(owner: string, key: string, ttlMs: number, max: number): Promise<boolean> {
    const live = this.live.get(owner) ?? new Map<string, number>();
    const now = Date.now();
    if (live.size >= max) for (const [task, expiresAt] of live) if (expiresAt <= now) live.delete(task);
    if (live.size >= max && !live.has(key)) return Promise.resolve(false);
    this.live.set(owner, live.set(key, now + ttlMs));
    return Promise.resolve(true);
  }

  free(owner: string, key: string): Promise<void> {
    const live = this.live.get(owner);
    if (live?.delete(key) && live.size === 0) this.live.delete(owner);
    return Promise.resolve();
  }

  private holds(bytes: number): boolean {
    if (Date.now() >= this.nextPurge) {
      this.nextPurge = Date.now() + 1000;
      this.tasks.purgeStale();
    }
    return this.tasks.calculatedSize >= bytes;
  }
}
