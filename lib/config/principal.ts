import { isRecord } from '../protocol/json.js';
import type { HostRequest } from './mcp-options.interface.js';

/** Where the test client puts its `user` on Node's request. Nothing that is sent over the wire can set a symbol. */
export const TEST_USER = Symbol.for('nest-mcp-kit:test-user');

const ID_KEYS = ['sub', 'id', 'userId', 'user_id', 'uid', '_id', 'uuid', 'username', 'email'];

/** Reads a number, a string, bytes or an id object such as MongoDB's. */
export function idText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  // Decoded as text, two binary ids could come out the same.
  if (value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  const text = (value as { toString?: () => string }).toString?.();
  return text === '' || text === '[object Object]' ? undefined : text;
}

/** The id of a user or a tenant, given as an object or as the id itself. */
export function idOf(subject: unknown): string | undefined {
  if (!isRecord(subject)) return typeof subject === 'boolean' ? undefined : idText(subject);
  for (const key of ID_KEYS) {
    const id = idText(subject[key]);
    if (id !== undefined) return id;
  }
  return undefined;
}

export const defaultPrincipal = ({ user }: HostRequest): string | undefined => idOf(user);
