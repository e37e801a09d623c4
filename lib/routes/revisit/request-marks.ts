import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import { isPlain } from '../../schema/values.js';
import { CALLER_FACTS, localsOf } from '../probe/probe.js';

/** A later request has these again. Names with an underscore are the caches of Node and Express. */
const isRestored = (key: string): boolean =>
  key.startsWith('_') || ['params', 'query', 'body', ...CALLER_FACTS].includes(key);

/** Where guards, interceptors and methods leave things for middleware to find. */
export function holdersOf(request: object, response: unknown): Record<string, object> {
  const { raw = {} } = request as { raw?: object };
  const holders: Record<string, object> = { request, 'request.raw': raw, locals: localsOf(response) ?? {} };
  for (const [name, holder] of Object.entries(holders))
    for (const [key, value] of Object.entries(holder))
      if (!isRestored(key) && isRecord(value) && isPlain(value)) holders[`${name}.${key}`] = value;
  return holders;
}

/** The function that it returns names what has been set since, as `request.role`. */
export function trackMarks(holders: Record<string, object>): () => string[] {
  const before = Object.entries(holders).map(([name, holder]) => [name, holder, { ...holder }] as const);
  return () =>
    before.flatMap(([name, holder, values]) =>
      Object.entries(holder)
        .filter(([key, value]) => !isRestored(key) && value !== (values as JsonObject)[key])
        .map(([key]) => `${name}.${key}`),
    );
}

function watch(holder: object, key: string, onRead: () => void): () => void {
  const original = Object.getOwnPropertyDescriptor(holder, key);
  let value: unknown = Reflect.get(holder, key);
  const get = (): unknown => {
    onRead();
    return value;
  };
  Reflect.defineProperty(holder, key, {
    configurable: true,
    get,
    set: (next: unknown) => void (value = next),
  });
  // A nested holder may be shared with other requests.
  return () =>
    original
      ? Reflect.defineProperty(holder, key, 'value' in original ? { ...original, value } : original)
      : Reflect.deleteProperty(holder, key);
}

/** Calls back when something looks for one of those marks on another request, until the returned function is called. */
export function watchMarks(
  holders: Record<string, object>,
  marks: string[],
  onRead: (mark: string) => void,
): () => void {
  const stops = marks.flatMap((mark) => {
    const dot = mark.lastIndexOf('.');
    const holder = holders[mark.slice(0, dot)];
    return holder ? watch(holder, mark.slice(dot + 1), () => onRead(mark)) : [];
  });
  return () => stops.forEach((stop) => stop());
}
