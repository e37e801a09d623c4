import { PayloadTooLargeException, StreamableFile } from '@nestjs/common';
import getRawBody from 'raw-body';
import type { Call } from './call/call.js';

export function tooLarge(limit: number): PayloadTooLargeException {
  return new PayloadTooLargeException(
    `The request was carried out, but its result is larger than the limit of ${limit} bytes. ` +
      'To see it, narrow the request: add a filter, ask for fewer items or fields, or use paging.',
  );
}

export function withinLimit(text: string, { server }: Call): string {
  const limit = server.limits.resultBytes;
  // UTF-8 takes at most three bytes for one UTF-16 unit, so most texts need no counting.
  if (text.length * 3 > limit && Buffer.byteLength(text) > limit) throw tooLarge(limit);
  return text;
}

export function isBinary(value: unknown): value is Uint8Array | StreamableFile {
  return value instanceof Uint8Array || value instanceof StreamableFile;
}

export function toBase64(data: Uint8Array | string): string {
  if (typeof data !== 'string')
    return Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString('base64');
  if (/[^\w+/=\s-]/.test(data))
    throw new Error('The media is not Base64. Give bytes, or Base64 with no "data:" prefix.');
  // Clients expect the standard alphabet, with padding and on one line.
  return Buffer.from(data, 'base64').toString('base64');
}

export async function readBinary(
  value: Uint8Array | StreamableFile,
  call: Call,
): Promise<{ blob: string; mimeType: string }> {
  const file = value instanceof StreamableFile ? value : new StreamableFile(value);
  const limit = call.server.limits.resultBytes;
  try {
    return {
      blob: toBase64(await getRawBody(file.getStream(), { limit })),
      mimeType: file.getHeaders().type,
    };
  } catch (error) {
    file.getStream().destroy();
    throw (error as { status?: number }).status === 413 ? tooLarge(limit) : error;
  }
}
