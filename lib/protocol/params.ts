import { isRecord } from './json.js';
import { McpError } from './mcp.error.js';
import type { JsonObject } from './protocol.types.js';

export function stringParam(params: JsonObject, key: string): string {
  const value = params[key];
  if (typeof value !== 'string') throw McpError.invalidParams(`"${key}" must be a string.`);
  return value;
}

/** A missing or null object is an empty one. */
export function objectParam(params: JsonObject, key: string): JsonObject {
  const value = params[key] ?? {};
  if (!isRecord(value)) throw McpError.invalidParams(`"${key}" must be an object.`);
  return value;
}
