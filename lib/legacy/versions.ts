import type { Exchange } from '../execution/call/exchange.interface.js';
import { LEGACY_VERSIONS } from '../protocol/protocol.constants.js';

/** Taken for a request that names no revision. */
export const OLDEST_VERSION = LEGACY_VERSIONS.at(-1) as string;
/** SDK 1.10 has this transport, but still calls its revision 2024-11-05, and hangs up on any later one. */
export const EARLY_SDK_VERSION = '2024-11-05';

export const headerVersion = ({ request }: Exchange): string | undefined =>
  request.headers['mcp-protocol-version'] as string | undefined;
