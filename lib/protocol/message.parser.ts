import { sizeOfJson } from './json-size.js';
import { isRecord } from './json.js';
import { McpError } from './mcp.error.js';
import { ErrorCode } from './protocol.constants.js';
import type { JsonObject, RequestId, RpcMessage } from './protocol.types.js';
import { findRounded, isLarge, parseKeepingDigits } from './rounded-numbers.js';

export interface ShapeLimits {
  depth: number;
  keys: number;
}

export interface MalformedMessage {
  kind: 'malformed';
  id?: RequestId;
  error: McpError;
  /** It names a method and has no id, so its sender expects no response. */
  notification?: boolean;
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

export function parseMessage(bytes: Uint8Array, limits: ShapeLimits): RpcMessage | MalformedMessage {
  let source: string;
  let body: unknown;
  try {
    source = utf8.decode(bytes);
    if (isFarPastLimit(source, limits)) return tooManyKeys(undefined, limits);
    body = JSON.parse(source);
  } catch (error) {
    const message = `The message is not JSON in UTF-8: ${(error as Error).message}`;
    return { kind: 'malformed', error: new McpError(ErrorCode.parseError, message) };
  }
  if (Array.isArray(body))
    return malformed(undefined, 'Batches are not supported. Send one message at a time.');
  if (!isRecord(body)) return malformed(undefined, 'The message must be a JSON object.');

  const message = readObject(body, source, limits);
  if (message.kind === 'malformed') message.notification = !('id' in body) && typeof body.method === 'string';
  return message;
}

function readObject(body: JsonObject, source: string, limits: ShapeLimits): RpcMessage | MalformedMessage {
  const id = isRequestId(body.id) ? body.id : undefined;
  const seen = { largeNumber: false };
  const keysLeft = spendKeys(body, limits.depth, limits.keys, seen);
  if (keysLeft === TOO_DEEP)
    return malformed(id, `The message is nested deeper than ${limits.depth} levels.`);
  if (keysLeft < 0) return tooManyKeys(id, limits);
  const message = classify(body, id, source);
  if (seen.largeNumber) noteRounding(message, parseKeepingDigits(source) as JsonObject);
  return message;
}

/** Arguments are refused after the guards. An answer keeps the digits as a string, and is judged when it is read. */
function noteRounding(message: RpcMessage | MalformedMessage, kept: JsonObject): void {
  if (message.kind === 'response') message.result = kept.result;
  if (message.kind !== 'request' || !isRecord(kept.params)) return;
  const { _meta, requestState, inputResponses, ...params } = message.params;
  if (inputResponses) message.params.inputResponses = kept.params.inputResponses;
  message.rounded = findRounded(params.arguments, kept.params.arguments) ?? findRounded(params, kept.params);
}

function classify(
  body: JsonObject,
  id: RequestId | undefined,
  source: string,
): RpcMessage | MalformedMessage {
  const { method } = body;
  const params = body.params ?? {};
  if (body.jsonrpc !== '2.0') return malformed(id, '"jsonrpc" must be "2.0".');
  if (id === undefined && body.id !== undefined) return malformed(id, '"id" must be a string or an integer.');
  if (method === undefined && id !== undefined && ('result' in body || 'error' in body)) {
    return { kind: 'response', id, result: body.result, error: body.error };
  }
  if (typeof method !== 'string') return malformed(id, '"method" must be a string.');
  if (!isRecord(params)) return malformed(id, '"params" must be an object.');
  return id === undefined
    ? { kind: 'notification', method, params }
    : { kind: 'request', id, method, params, source };
}

function malformed(id: RequestId | undefined, message: string): MalformedMessage {
  return { kind: 'malformed', id, error: new McpError(ErrorCode.invalidRequest, message) };
}

function tooManyKeys(id: RequestId | undefined, { keys }: ShapeLimits): MalformedMessage {
  return malformed(id, `The message has more than ${keys} keys and items.`);
}

/** Such a message is not worth parsing for its id. A key or an item takes at least two characters. */
function isFarPastLimit(source: string, { keys }: ShapeLimits): boolean {
  const most = keys + 50_000;
  return source.length > 2 * most && sizeOfJson(source).keys > most;
}

const TOO_DEEP = -Infinity;

/** What is left of the budget of keys and items after this value; negative once a limit is passed. */
function spendKeys(value: object, depth: number, budget: number, seen: { largeNumber: boolean }): number {
  if (depth === 0) return TOO_DEEP;
  if (Array.isArray(value)) {
    budget -= value.length;
    for (let index = 0; index < value.length && budget >= 0; index++) {
      const item: unknown = value[index];
      if (typeof item === 'object' && item !== null) budget = spendKeys(item, depth - 1, budget, seen);
      else if (typeof item === 'number' && isLarge(item)) seen.largeNumber = true;
    }
    return budget;
  }
  for (const key in value) {
    if (--budget < 0) break;
    const item = (value as JsonObject)[key];
    if (typeof item === 'object' && item !== null) budget = spendKeys(item, depth - 1, budget, seen);
    else if (typeof item === 'number' && isLarge(item)) seen.largeNumber = true;
  }
  return budget;
}
