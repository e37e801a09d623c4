import fc from 'fast-check';
import { OldClient } from '../legacy/old-client.js';
import { adapters } from '../support/app.js';
import { damage, forAll, INHERITED, json, tampering } from './property.js';
import { CAPABILITIES, ERAS, headersFor, OLD, ORDER, request, useShop } from './shop.js';

const PARAMS: [string, object][] = [
  ['server/discover', {}],
  [
    'initialize',
    { protocolVersion: OLD, capabilities: CAPABILITIES, clientInfo: { name: 'a', version: '1' } },
  ],
  ['ping', {}],
  ['logging/setLevel', { level: 'info' }],
  ['tools/list', {}],
  ['tools/call', { name: 'dto', arguments: ORDER }],
  ['tools/call', { name: 'keyed', arguments: { key: 'a' } }],
  ['tools/call', { name: 'echo', arguments: { text: 'a' } }],
  ['prompts/get', { name: 'greet', arguments: { who: 'a', times: '2' } }],
  ['resources/read', { uri: 'shop://orders/1' }],
  ['resources/unsubscribe', { uri: 'shop://orders/1' }],
  ['subscriptions/listen', { notifications: { toolsListChanged: true } }],
  [
    'completion/complete',
    {
      ref: { type: 'ref/prompt', name: 'greet' },
      argument: { name: 'who', value: '' },
      context: { arguments: {} },
    },
  ],
  ['tasks/get', { taskId: 'a' }],
  ['tasks/update', { taskId: 'a', inputResponses: {} }],
  ['notifications/cancelled', { requestId: 1 }],
];

const HEADERS = [
  ...['accept', 'authorization', 'content-type', 'content-encoding', 'cookie', 'origin', 'last-event-id'],
  ...['mcp-protocol-version', 'mcp-method', 'mcp-name', 'mcp-param-text', 'mcp-session-id'],
  ...['traceparent', 'x-tenant-id', '__proto__', 'constructor'],
];
const latin1 = fc.stringMatching(/^[ -~\xa0-\xff]*$/);
const headerValue = fc.oneof(
  latin1,
  latin1.map((text) => `=?base64?${text}?=`),
  latin1.map((text) => `application/json;${text}`),
  fc.constantFrom(undefined, ...INHERITED, ...ERAS),
);

describe.each(adapters)('on %s', (adapter) => {
  const { t, post, send, received } = useShop(adapter);

  describe.each(ERAS)('a client of %s', (era) => {
    let session = {};
    beforeAll(async () => {
      if (era === OLD) session = (await new OldClient(t.url).initialize()).headers;
    });
    const submit = (message: unknown) =>
      post(JSON.stringify(message), { ...headersFor(era, message), ...session });

    it('gets a well-formed answer to a damaged envelope', () =>
      forAll(fc.tuple(fc.constantFrom(...PARAMS), damage), ([[method, params], spoil]) =>
        submit(spoil(request(era, method, params))),
      ));

    it('gets a well-formed answer, with its id, to damaged params', () =>
      forAll(
        fc.tuple(fc.constantFrom(...PARAMS), damage),
        async ([[method, params], spoil]) => {
          const message = request(era, method, params);
          const id = method.startsWith('notifications') ? undefined : 1;
          expect((await submit({ ...message, id, params: spoil(message.params) })).id).toBe(id);
        },
        2,
      ));

    it('gets a well-formed answer to broken text and to any bytes', () => {
      const message = request(era, 'tools/call', { name: 'dto', arguments: ORDER });
      const body = fc.oneof(
        tampering.map((tamper) => tamper(JSON.stringify(message))),
        json.map((value) => JSON.stringify(value)),
        fc.uint8Array(),
      );
      return forAll(body, (sent) => post(sent, headersFor(era, message)), 0.5);
    });

    it('is served or refused, whatever its headers', () =>
      forAll(
        fc.array(fc.tuple(fc.constantFrom(...HEADERS), headerValue), { minLength: 1, maxLength: 2 }),
        async (headers) => {
          const params = { name: 'echo', arguments: { text: 'Grüße' } };
          const { result } = await send(era, 'tools/call', params, Object.fromEntries(headers));
          expect(received()).toEqual(result ? ['Grüße'] : []);
        },
      ));

    it.each(INHERITED)('finds no method, tool or prompt named %s', async (name) => {
      expect((await send(era, name)).error.code).toBe(-32601);
      for (const method of ['tools/call', 'prompts/get'])
        expect((await send(era, method, { name })).error.code).toBe(-32602);
    });
  });
});
