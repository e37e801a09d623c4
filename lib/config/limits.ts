export interface McpLimits {
  /** Size of one message. */
  bodyBytes: number;
  /** Nesting of one message. */
  depth: number;
  /** Object keys and array items in one message, at all depths together. */
  keys: number;
  /** Validation errors reported for one call. */
  errors: number;
  /** Size of what one handler returns, serialised. */
  resultBytes: number;
  /** What may be buffered for a client that reads a stream slowly. */
  streamBufferBytes: number;
}

const MIB = 1024 * 1024;

export const DEFAULT_LIMITS: Readonly<McpLimits> = {
  bodyBytes: 4 * MIB,
  depth: 64,
  keys: 200_000,
  errors: 20,
  resultBytes: 4 * MIB,
  streamBufferBytes: MIB,
};
