import type { LOG_LEVELS } from './protocol.constants.js';

export type JsonObject = Record<string, unknown>;
export type RequestId = string | number;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** A method's result. `resultType` defaults to `complete`, and a top-level value may be `RawJson`. */
export type Result = JsonObject;

export interface RpcRequest {
  kind: 'request';
  id: RequestId;
  method: string;
  params: JsonObject;
  /** The whole message as it was sent. */
  source?: string;
  /** Where the arguments hold a number that parsing has changed. */
  rounded?: PropertyKey[];
}

export interface RpcNotification {
  kind: 'notification';
  method: string;
  params: JsonObject;
}

export interface RpcResponse {
  kind: 'response';
  id: RequestId;
  result?: unknown;
  error?: unknown;
}

export type RpcMessage = RpcRequest | RpcNotification | RpcResponse;

export interface Icon {
  src: string;
  mimeType?: string;
  sizes?: string[];
  theme?: 'light' | 'dark';
}

export interface Implementation {
  name: string;
  version: string;
  title?: string;
  description?: string;
  websiteUrl?: string;
  icons?: Icon[];
}

export interface ClientCapabilities {
  elicitation?: { form?: JsonObject; url?: JsonObject };
  sampling?: { context?: JsonObject; tools?: JsonObject };
  roots?: JsonObject;
  extensions?: Record<string, JsonObject>;
  experimental?: Record<string, JsonObject>;
}

/** What a request says about its sender. */
export interface RequestMeta {
  protocolVersion: string;
  clientCapabilities: ClientCapabilities;
  clientInfo?: Implementation;
  logLevel?: LogLevel;
  progressToken?: string | number;
}

export interface CacheHints {
  ttlMs: number;
  cacheScope: 'public' | 'private';
}
