import type { JsonObject } from '../protocol/protocol.types.js';
import { CALLER_FACTS } from './probe.js';

/** A later request has these again. Names with an underscore are the caches of Node and Express. */
const isRestored = (key: string): boolean =>
  key.startsWith('_') || ['params', 'query', 'body', ...CALLER_FACTS].includes(key);

/** Where guards, interceptors and methods leave things for middleware to find. */
export const holdersOf = (request: object, response: unknown): Record<string, object> => ({
  request,
  locals: (response as { locals?: object }).locals ?? {},
});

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

/** Calls back when something looks for one of those marks on another request. */
export function watchMarks(
  holders: Record<string, object>,
  marks: string[],
  onRead: (mark: string) => void,
): void {
  for (const mark of marks) {
    const dot = mark.indexOf('.');
    const [holder, key] = [holders[mark.slice(0, dot)] as object, mark.slice(dot + 1)];
    let value: unknown = Reflect.get(holder, key);
    const get = (): unknown => {
      onRead(mark);
      return value;
    };
    Object.defineProperty(holder, key, {
      configurable: true,
      get,
      set: (next: unknown) => void (value = next),
    });
  }
}
