import fc from 'fast-check';
import { damage, forAll, text } from './property.js';
import { ERAS, headersFor, ORDER, request, useShop } from './shop.js';

const { post, send, received } = useShop();

const orders = fc.record({
  lines: fc.uniqueArray(fc.record({ sku: text, count: fc.maxSafeInteger() }), {
    selector: ({ count }) => count,
  }),
  rush: fc.boolean(),
});

/** Writes some of the values that are not strings as JSON text, as models do. */
function slip(value: any, choices: Iterator<boolean>, isRoot = false): unknown {
  if (typeof value === 'string') return value;
  const inner = Array.isArray(value)
    ? value.map((item) => slip(item, choices))
    : typeof value === 'object' && value
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, slip(item, choices)]))
      : value;
  return !isRoot && choices.next().value ? JSON.stringify(inner) : inner;
}

it.each(['dto', 'zod'])('a %s tool refuses an integer that parsing has rounded', async (name) => {
  const message = request(ERAS[0], 'tools/call', { name, arguments: ORDER });
  const body = JSON.stringify(message).replace('"count":1', '"count":9007199254740993');
  const { result } = await post(body, headersFor(ERAS[0], message));
  expect(result.content[0].text).toMatch(/lines\[0\].count: .*9007199254740991/);
  expect(received()).toEqual([]);
});

describe.each(ERAS)('a client of %s', (era) => {
  describe.each(['dto', 'zod', 'raw'])('that calls a %s tool', (name) => {
    const call = (args: unknown) => send(era, 'tools/call', { name, arguments: args });

    it('has JSON text repaired to the value that it meant', () =>
      forAll(
        fc.tuple(orders, fc.infiniteStream(fc.boolean())),
        async ([order, choices]) => {
          await call(slip(order, choices, true));
          expect(received()).toEqual([order]);
        },
        0.5,
      ));

    it('gets only valid arguments to the method', () =>
      forAll(fc.tuple(damage, fc.infiniteStream(fc.boolean())), async ([spoil, choices]) => {
        const { result } = await call(slip(spoil(ORDER) ?? {}, choices, true));
        const taken = received();
        expect(taken).toHaveLength(result && !result.isError ? 1 : 0);
        for (const order of taken) {
          expect(typeof order.rush).toBe('boolean');
          for (const { sku, count } of order.lines)
            expect([typeof sku, Number.isInteger(count)]).toEqual(['string', true]);
          for (const object of [order, order.notes ?? {}, ...order.lines])
            expect(Object.keys(Object.getPrototypeOf(object))).toEqual([]);
        }
      }));
  });
});
