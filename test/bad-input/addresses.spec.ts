import { posix } from 'node:path';
import fc from 'fast-check';
import { forAll, INHERITED, json, tampering, text } from './property.js';
import { ERAS, useShop } from './shop.js';

const { send, received } = useShop();

const uriPart = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...'/?&=#,;%.\\',
        '..',
        '%2e',
        '%2F',
        '%00',
        '%E4',
        'q=',
        '?q=',
        '?more=',
        'tags=',
        'a',
      ),
      fc.constantFrom(...INHERITED).chain((key) => fc.constantFrom(key, `?${key}=1`, `&${key}=`)),
      text,
    ),
    { maxLength: 6 },
  )
  .map((parts) => parts.join(''));

describe.each(ERAS)('a client of %s', (era) => {
  it('gets the rest of a list, or -32602, for any cursor', async () => {
    const { nextCursor } = (await send(era, 'tools/list')).result;
    const cursors = fc.oneof(
      json,
      tampering.map((tamper) => tamper(nextCursor)),
    );
    await forAll(cursors, async (cursor) => {
      const { result, error } = await send(era, 'tools/list', { cursor });
      if (error) expect(error.code).toBe(-32602);
      else expect(result.tools.length).toBeLessThanOrEqual(2);
    });
  });

  it("cannot use one list's cursor for another", async () => {
    const cursor = (await send(era, 'tools/list')).result.nextCursor;
    expect((await send(era, 'prompts/list', { cursor })).error.code).toBe(-32602);
  });

  it('gets an encoded variable to the method unchanged', () =>
    forAll(fc.string({ unit: 'grapheme', minLength: 1 }), async (id) => {
      fc.pre(!id.includes('..'));
      await send(era, 'resources/read', { uri: `shop://orders/${encodeURIComponent(id)}` });
      expect(received()).toEqual([id]);
    }));

  it('reads a resource, or is refused, for any URI', () =>
    forAll(
      fc.tuple(fc.constantFrom('shop://orders/', 'shop://search', 'shop://search/a?', ''), uriPart),
      async (parts) => {
        const { result } = await send(era, 'resources/read', { uri: parts.join('') });
        expect(received()).toHaveLength(result ? 1 : 0);
      },
      2,
    ));

  it('never gets a path that leaves its folder', () =>
    forAll(uriPart, async (rest) => {
      await send(era, 'resources/read', { uri: `file:///docs/${rest}` });
      for (const path of received()) expect(`${posix.resolve('/docs', path)}/`).toMatch(/^\/docs\//);
    }));
});
