import { adapters } from '../support/app.js';
import { ERAS, headersFor, request, useShop } from './shop.js';

const TEXT = 'Grüße 世界 مرحبا 🙂\u2028\r\n';
const escaped = (json: string) =>
  json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

describe.each(adapters)('on %s', (adapter) => {
  const { t, post, received } = useShop(adapter);

  describe.each(ERAS)('a body of %s', (era) => {
    const message = request(era, 'tools/call', { name: 'echo', arguments: { text: TEXT } });
    const [json, headers] = [JSON.stringify(message), headersFor(era, message) as Record<string, string>];

    it.each([
      [
        'a BOM, tabs and CRLF',
        `\uFEFF${JSON.stringify(message, null, '\t').replaceAll('\n', '\r\n')}\r\n`,
        {},
      ],
      ['escapes for all but ASCII', escaped(json), {}],
      ['a quoted charset', json, { 'content-type': 'application/json ;charset="utf-8"' }],
      [
        "the charset that a client's library assumes",
        json,
        { 'content-type': 'application/json; charset=ISO-8859-1' },
      ],
      ['Content-Encoding: Identity', json, { 'content-encoding': 'Identity' }],
      ['an empty Content-Encoding', json, { 'content-encoding': '' }],
    ])('is read with %s', async (_, body, changes) => {
      await post(body, { ...headers, ...changes });
      expect(received()).toEqual([TEXT]);
    });

    it('is read in chunks of one byte', async () => {
      const body = ReadableStream.from([...Buffer.from(json)].map((byte) => Uint8Array.of(byte)));
      await (await fetch(t.url, { method: 'POST', headers, body, duplex: 'half' })).text();
      expect(received()).toEqual([TEXT]);
    });

    it.each(['', '\uFEFF'])('is refused in UTF-16 that starts with %j', async (start) => {
      const { error } = await post(Buffer.from(start + json, 'utf16le'), headers);
      expect(error).toMatchObject({ code: -32700, message: expect.stringContaining('UTF-8') });
    });
  });
});
