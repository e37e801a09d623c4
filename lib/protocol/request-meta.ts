import { isRecord } from './json.js';
import { McpError } from './mcp.error.js';
import { isRequestId } from './message.parser.js';
import { ErrorCode, LOG_LEVELS, MetaKey } from './protocol.constants.js';
import type { Implementation, JsonObject, LogLevel, RequestMeta } from './protocol.types.js';

export function isLogLevel(level: unknown): level is LogLevel {
  return LOG_LEVELS.includes(level as LogLevel);
}

export function isImplementation(info: unknown): info is Implementation {
  return isRecord(info) && typeof info.name === 'string' && typeof info.version === 'string';
}

/** The version that a request names in its `_meta`, before anything else of it is checked. */
export function declaredVersion(params: JsonObject): unknown {
  return isRecord(params._meta) ? params._meta[MetaKey.protocolVersion] : undefined;
}

export function readRequestMeta(params: JsonObject): RequestMeta {
  const meta = isRecord(params._meta) ? params._meta : {};
  const protocolVersion = meta[MetaKey.protocolVersion];
  const clientCapabilities = meta[MetaKey.clientCapabilities];
  // Many serialisers write null for an optional member that is not set.
  const clientInfo = meta[MetaKey.clientInfo] ?? undefined;
  const logLevel = meta[MetaKey.logLevel] ?? undefined;
  const progressToken = meta.progressToken ?? undefined;

  if (typeof protocolVersion !== 'string') throw invalid(MetaKey.protocolVersion, 'a string');
  if (!isRecord(clientCapabilities)) throw invalid(MetaKey.clientCapabilities, 'an object');
  if (clientInfo !== undefined && !isImplementation(clientInfo)) {
    throw invalid(MetaKey.clientInfo, 'an object with a name and a version');
  }
  if (logLevel !== undefined && !isLogLevel(logLevel)) {
    throw invalid(MetaKey.logLevel, `one of ${LOG_LEVELS.join(', ')}`);
  }
  if (progressToken !== undefined && !isRequestId(progressToken)) {
    throw invalid('progressToken', 'a string or an integer');
  }
  return { protocolVersion, clientCapabilities, clientInfo, logLevel, progressToken };
}

function invalid(key: string, expected: string): McpError {
  return new McpError(ErrorCode.invalidParams, `params._meta["${key}"] must be ${expected}.`, undefined, 400);
}
