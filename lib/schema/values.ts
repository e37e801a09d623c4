export type Fields = Record<string, unknown>;

/** Also true of another realm's plain objects, which jest produces. */
export function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Makes an own property, whatever setter the prototype has. */
export function defineField(target: object, key: string, value: unknown): void {
  Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Assignment to a plain object that keeps `__proto__` as data. */
export function setField(target: Fields, key: string, value: unknown): void {
  if (key === '__proto__') defineField(target, key, value);
  else target[key] = value;
}

/** Stays synchronous when the value is. */
export function then<T, R>(value: T | Promise<T>, next: (value: T) => R | Promise<R>): R | Promise<R> {
  return typeof (value as Partial<Promise<T>>).then === 'function'
    ? (value as Promise<T>).then(next)
    : next(value as T);
}

interface Cache<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

export function cached<K, V>(cache: Cache<K, V>, key: K, create: () => NoInfer<V>): V {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = create()));
  return value;
}

export function lazy<T extends object>(create: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= create());
}
