import { Readable } from 'node:stream';
import { stringify } from '../schema/serialization/serialize.js';
import type { Call } from './call/call.js';
import { tooLarge } from './payload.js';

/** Other async iterables, such as an API client's page, are data, and may fetch more when iterated. */
export function isStream(value: unknown): value is AsyncIterable<unknown> {
  if (typeof value !== 'object' || value === null || !(Symbol.asyncIterator in value)) return false;
  return 'pipe' in value || 'pipeTo' in value || 'next' in value;
}

/** A result is one message, so a stream is read to its end: bytes and text are joined, and items become a list. */
export async function collectStream(stream: AsyncIterable<unknown>, call: Call): Promise<unknown> {
  const limit = call.server.limits.resultBytes;
  const items: unknown[] = [];
  let size = 0;
  for await (const item of stream) {
    call.signal.throwIfAborted();
    size += (item instanceof Uint8Array ? item.length : stringify(item, () => true)?.length) || 1;
    if (size > limit) throw tooLarge(limit);
    items.push(item);
  }
  const isRaw = stream instanceof Readable && !stream.readableObjectMode;
  if (isRaw && stream.readableEncoding) return items.join('');
  const isBytes = items.length > 0 ? items.every((item) => item instanceof Uint8Array) : isRaw;
  return isBytes ? Buffer.concat(items as Uint8Array[]) : items;
}
