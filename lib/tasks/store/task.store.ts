export type TaskFields = Record<string, string>;

export interface StoredTask {
  /** 0 at creation, and one more after each update. */
  revision: number;
  fields: TaskFields;
}

/**
 * Holds one record for each task: text fields under a revision. Each method is atomic. Keys, owners and field names
 * are hashes, and values are sealed. Provide this class in any module to replace the default.
 */
export abstract class TaskStore {
  /** Whether other processes see the same records. */
  abstract readonly shared: boolean;

  /** While true, no task starts or resumes. That is how a store bounds its size without refusing a result. */
  get overfull(): boolean {
    return false;
  }

  /** False, with nothing written, if the record exists. */
  abstract create(key: string, fields: TaskFields, ttlMs: number): Promise<boolean>;

  /** All fields, or just the one named. */
  abstract read(key: string, only?: string): Promise<StoredTask | undefined>;

  /** Sets fields and the time to live. False, with nothing written, unless the record is at `revision`. */
  abstract update(key: string, revision: number, fields: TaskFields, ttlMs: number): Promise<boolean>;

  /** Counts a task against its owner for `ttlMs`. False if it is not counted yet and the owner has `max`. */
  abstract reserve(owner: string, key: string, ttlMs: number, max: number): Promise<boolean>;

  abstract free(owner: string, key: string): Promise<void>;
}
