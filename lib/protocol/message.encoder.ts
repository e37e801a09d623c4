import { RawJson } from './json.js';
import type { McpError } from './mcp.error.js';
import type { JsonObject, RequestId, Result } from './protocol.types.js';

/** The members of an object as JSON, each followed by a comma. */
function encodeMembers(object: JsonObject): string {
  let members = '';
  for (const key in object) {
    const value = object[key];
    if (value === undefined) continue;
    const text = value instanceof RawJson ? value.text : (JSON.stringify(value) as string | undefined);
    if (text !== undefined) members += `${JSON.stringify(key)}:${text},`;
  }
  return members;
}

/** `lastMembers` is JSON text that closes the result object. */
export function encodeResult(id: RequestId, result: Result, lastMembers?: string): string {
  const members = lastMembers ? encodeMembers(result) + lastMembers : encodeMembers(result).slice(0, -1);
  return `{"result":{${members}},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`;
}

export function encodeError(id: RequestId | undefined, error: McpError): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

export function encodeNotification(method: string, params?: JsonObject): string {
  return JSON.stringify({ jsonrpc: '2.0', method, params });
}
