/** Runs the app's code with made-up arguments, on which it may well throw. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** A made-up object that records which of its keys the app's code looks at. */
export function watched(values: object, looked: Set<unknown>): object {
  return new Proxy(values, { get: (target, key): unknown => (looked.add(key), Reflect.get(target, key)) });
}
