import type { Entry } from '../../execution/entry.interface.js';
import { McpError } from '../../protocol/mcp.error.js';

const VERSION = 'v1 ';

// A cursor names the last key sent, so it holds on any instance and across changes to the list.
const encodeCursor = (list: string, key: string): string =>
  Buffer.from(`${VERSION}${list}:${key}`).toString('base64url');

function decodeCursor(list: string, cursor: unknown): string {
  const key =
    typeof cursor === 'string'
      ? Buffer.from(cursor, 'base64url')
          .toString()
          .slice(VERSION.length + list.length + 1)
      : '';
  if (encodeCursor(list, key) !== cursor)
    throw McpError.invalidParams('Invalid cursor. List again without one.');
  return key;
}

/** `list` tells this list from every other, so that it takes no other's cursor. */
export function entriesAfter(list: string, sorted: readonly Entry[], cursor: unknown): readonly Entry[] {
  if (cursor === undefined) return sorted;
  const after = decodeCursor(list, cursor);
  return sorted.filter(({ key }) => key > after);
}

export function pageOf(
  list: string,
  rest: readonly Entry[],
  pageSize: number,
): { entries: Entry[]; nextCursor?: string } {
  const entries = rest.slice(0, pageSize);
  const last = rest.length > entries.length ? entries.at(-1) : undefined;
  return { entries, nextCursor: last && encodeCursor(list, last.key) };
}
