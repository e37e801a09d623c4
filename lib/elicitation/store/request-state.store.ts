export type RecordFields = Record<string, string>;

export interface ClaimRequest {
  /** Unique to this attempt. */
  holder: string;
  leaseMs: number;
  /** The record lives at least this long from now. */
  ttlMs: number;
  /** Creates a missing record. A store that is short of room may drop an `evictable` one, never a `kept` one. */
  create?: 'evictable' | 'kept';
  /** Written together with the lease, unless the field exists. */
  mark?: { field: string; value: string };
}

export interface Claim {
  /** `busy` while another holder's lease runs. */
  status: 'claimed' | 'busy' | 'missing';
  /** As they were before the mark was written. */
  fields: RecordFields;
}

export interface WriteRequest {
  holder: string;
  /** `null` deletes a field. */
  fields: Record<string, string | null>;
  /** Renews the lease; 0 gives it up. */
  leaseMs: number;
  /** Replaces the record's time to live; 0 deletes the record. */
  ttlMs: number;
}

/**
 * Holds one record for each chain of rounds: text fields under a lease. Each method is atomic.
 * Ids and field names are hashes, and values are sealed. Provide this class in any module to replace the default.
 */
export abstract class RequestStateStore {
  /** Whether other processes see the same records. */
  abstract readonly shared: boolean;

  abstract claim(id: string, request: ClaimRequest): Promise<Claim>;

  /** False, with nothing written, if the record is gone or the lease was given up or taken by another holder. */
  abstract write(id: string, request: WriteRequest): Promise<boolean>;

  /** Undoes this holder's claim: gives up the lease, and removes the mark, or a record still empty, if the claim made it. */
  abstract abandon(id: string, holder: string): Promise<void>;
}
