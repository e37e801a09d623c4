/** What a call's result does not show. Features fill it in only where an observer has put one on the call. */
export interface CallNotes {
  /** The same in every round of a call. */
  chainId?: string;
  /** The answer was recorded for an earlier copy of this request. */
  replayed?: boolean;
  /** The responses that the request brought to open questions, by key. */
  answers?: [string, { fields?: string[]; response: unknown }][];
  /** The caller was refused, and is told only that the thing does not exist. */
  denied?: boolean;
  /** What was thrown, where the caller gets a result or another error for it. */
  thrown?: unknown;
}
