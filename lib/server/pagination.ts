import type { Entry } from '../execution/entry.interface.js';
import { McpError } from '../protocol/mcp.error.js';

// A cursor names the last key sent, so it holds on any instance and across changes to the list.
const encodeCursor = (list: string, key: string): string =>
  Buffer.from(`${list}:${key}`).toString('base64url');

function decodeCursor(list: string, cursor: unknown): string {
  const key =
    typeof cursor === 'string'
      ? Buffer.from(cursor, 'base64url')
          .toString()
          .slice(list.length + 1)
      : '';
  if (encodeCursor(list, key) !== cursor)
    throw McpError.invalidParams('Invalid cursor. List again without one.');
  return key;
}

export function paginate(
  list: string,
  sorted: readonly Entry[],
  cursor: unknown,
  pageSize = Infinity,
): { entries: Entry[]; nextCursor?: string } {
  const after = cursor === undefined ? undefined : decodeCursor(list, cursor);
  const rest = after === undefined ? sorted : sorted.filter(({ key }) => key > after);
  const page = rest.slice(0, pageSize);
  const last = rest.length > page.length ? page.at(-1) : undefined;
  return {
    entries: page,
    nextCursor: last && encodeCursor(list, last.key),
  };
}
