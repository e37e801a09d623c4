import type { HostRequest } from '../config/mcp-options.interface.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';

const BASE64_FORM = /^=\?base64\?(.*)\?=$/;

export function headerMismatch(name: string, problem: string): McpError {
  return new McpError(ErrorCode.headerMismatch, `Header mismatch: ${name} ${problem}.`);
}

function decode(name: string, header: string): string {
  if (/[^\t\x20-\x7e]/.test(header)) throw headerMismatch(name, 'has characters that must be sent in Base64');
  const base64 = BASE64_FORM.exec(header)?.[1];
  if (base64 === undefined) return header;
  const text = Buffer.from(base64, 'base64').toString();
  // Node skips bad characters and padding, where a gateway might read something else.
  if (Buffer.from(text).toString('base64') !== base64) throw headerMismatch(name, 'is not valid Base64');
  return text;
}

function equals(text: string, value: unknown): boolean {
  if (typeof value === 'number') return /^-?\d+(\.\d+)?$/.test(text) && Number(text) === value;
  return text === (typeof value === 'boolean' ? String(value) : value);
}

/** Checks that a header, which may be in the Base64 form, says what the body says. */
export function assertMirrored(
  { headers }: HostRequest,
  name: string,
  value: unknown,
  required: boolean,
): void {
  const header = headers[name.toLowerCase()] as string | undefined;
  // Past this, different numbers compare as equal.
  if (header !== undefined && typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
    throw headerMismatch(name, 'is outside the range of safe integers');
  if (header === undefined) {
    if (required && value !== undefined && value !== null) throw headerMismatch(name, 'is missing');
  } else if (!equals(decode(name, header), value)) {
    throw headerMismatch(name, `is ${quote(header)}, which is not what the body says`);
  }
}
