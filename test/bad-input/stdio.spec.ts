import { Readable } from 'node:stream';
import fc from 'fast-check';
import { readLines } from '../../lib/stdio/line-reader.js';
import { ERAS, textOf, useChildren } from '../stdio/child.js';
import { damage, expectWellFormed, forAll, text } from './property.js';

const cuts = fc.array(fc.nat());

function chunksOf(bytes: Buffer, places: number[]) {
  const ends = [...places.map((place) => place % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

it('reads the same lines however the bytes are cut', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }));
  return forAll(
    fc.tuple(lines, cuts, fc.nat(40), fc.constantFrom('', '\n')),
    async ([sent, places, limit, end]) => {
      const read = [];
      const chunks = chunksOf(
        Buffer.from(
          sent
            .map((line) => `\n${line}`)
            .join('')
            .slice(1) + end,
        ),
        places,
      );
      for await (const line of readLines(Readable.from(chunks), limit))
        if (line?.length !== 0) read.push(line?.toString());
      expect(read).toEqual(sent.map((line) => (Buffer.byteLength(line) > limit ? undefined : line)));
    },
    5,
  );
});

const start = useChildren();

it.each(ERAS)('a server for %s answers each call among junk, in any chunks', async (era) => {
  const child = start(era);
  await child.call('echo', { text: 'ready' });
  let id = 1000;
  const echo = (said: string) => child.line(++id, 'tools/call', { name: 'echo', arguments: { text: said } });
  const junk = fc.oneof(
    fc.uint8Array(),
    damage.map((spoil) => Buffer.from(JSON.stringify(spoil(JSON.parse(echo('junk')))) ?? '')),
  );
  const framing = fc.tuple(fc.constantFrom('', '\uFEFF', ' '), fc.constantFrom('\n', '\r\n', '\r\n\r\n'));
  await forAll(fc.tuple(junk, text, framing, cuts), async ([before, said, [lead, newline], places]) => {
    const bytes = Buffer.concat([before, Buffer.from(newline + lead + echo(said) + newline)]);
    for (const chunk of chunksOf(bytes, places))
      await new Promise((written) => child.process.stdin.write(chunk, written));
    expect(textOf(await child.answer(id))).toBe(said);
    child.messages.splice(0).forEach(expectWellFormed);
  });
  expect(await child.end()).toBe(0);
  expect(child.stderr).not.toMatch(/^\s+at /m);
});
