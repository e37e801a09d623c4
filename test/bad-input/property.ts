import fc from 'fast-check';

const seed = Number(process.env.SEED ?? 20260728);
const numRuns = Number(process.env.RUNS ?? 100);

const builtIns = () =>
  [Object, Array, Function, Object.prototype, Array.prototype, Function.prototype].map((object) =>
    Reflect.ownKeys(object).map((key) => [key, Object.getOwnPropertyDescriptor(object, key)!.value]),
  );
const pristine = builtIns();

/** Checks a property, and that no prototype has changed. `SEED` and `RUNS` choose other cases. */
export async function forAll<T>(arbitrary: fc.Arbitrary<T>, check: (value: T) => unknown, weight = 1) {
  const property = fc.asyncProperty(arbitrary, async (value) => void (await check(value)));
  await fc.assert(property, { seed, numRuns: Math.ceil(numRuns * weight), includeErrorInReport: true });
  expect(builtIns()).toEqual(pristine);
}

export const INHERITED = ['__proto__', 'constructor', 'prototype', 'toString', 'valueOf', 'toJSON', 'then'];

export const text = fc.oneof(
  fc.constantFrom(...INHERITED, '', 'length', '0', 'null', '5', '\ud800', '\0', '\r\n', '%', 'a/b~'),
  fc.string(),
  fc.string({ unit: 'binary' }),
);

/** Any JSON value, rich in keys that every object inherits. */
export const json = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, false, 0, -1, 1.5, 2 ** 53, 1e308),
    text,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
})).value;

function edit(value: any, steps: number[], key: string | undefined, replacement: unknown): unknown {
  const keys = typeof value === 'object' && value ? Object.keys(value) : undefined;
  if (!keys || (!steps.length && key === undefined)) return replacement;
  if (!steps.length || !keys.length) return { ...value, [key ?? 'extra']: replacement };
  const chosen = keys[steps[0] % keys.length];
  const changed = { ...value, [chosen]: edit(value[chosen], steps.slice(1), key, replacement) };
  return Array.isArray(value) ? Object.values(changed) : changed;
}

/** A function that replaces, removes or adds up to two members somewhere inside a valid value. */
export const damage = fc
  .array(
    fc.tuple(
      fc.array(fc.nat(99), { maxLength: 4 }),
      fc.option(text, { nil: undefined, freq: 2 }),
      fc.option(json, { nil: undefined }),
    ),
    { minLength: 1, maxLength: 2 },
  )
  .map((edits) =>
    Object.assign(
      (valid: unknown): any =>
        edits.reduce((value, [steps, key, put]) => edit(value, steps, key, put), valid),
      { [fc.toStringMethod]: () => JSON.stringify(edits) },
    ),
  );

/** A function that gives another text: cut short, or with characters replaced, removed or put in. */
export const tampering = fc
  .tuple(fc.nat(), fc.constantFrom(0, 1, 2, Infinity), fc.stringMatching(/^[!-~]{0,2}$/))
  .map(([place, removed, added]) => (original: string) => {
    const at = place % (original.length + 1);
    const changed = original.slice(0, at) + added + original.slice(at + removed);
    return changed === original ? `${original}A` : changed;
  });

/** A JSON-RPC response that blames neither the server nor a line of its code. */
export function expectWellFormed(message: any) {
  expect(message.jsonrpc).toBe('2.0');
  expect(['result', 'error'].filter((key) => key in message)).toHaveLength(1);
  expect(JSON.stringify(message)).not.toMatch(
    /Internal error|\.[jt]s:\d+|Cannot (read|convert)|not a function/,
  );
  if (message.result) return expect(['string', 'number']).toContain(typeof message.id);
  expect(message.error).toMatchObject({ code: expect.any(Number), message: expect.any(String) });
  expect(message.error.code).not.toBe(-32603);
}
