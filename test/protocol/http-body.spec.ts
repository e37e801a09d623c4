import { gzipSync } from 'node:zlib';
import { type ArgumentsHost, Body, Catch, Controller, Post } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { adapters } from '../support/app.js';
import { EchoService } from './echo.service.js';
import { ECHO_HEADERS, echoBody, post, useApp } from './fixture.js';

@Catch()
class CatchAll {
  catch(_error: unknown, host: ArgumentsHost) {
    host.switchToHttp().getResponse().status(418).send({ rest: true });
  }
}

@Controller('notes')
class NotesController {
  @Post()
  add(@Body() body: unknown) {
    return body;
  }
}

const MIB = 1024 * 1024;
const message = (fields: object) =>
  JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', ...fields });

describe.each(adapters)('bodies on %s, under a catch-all filter', (adapter) => {
  const t = useApp({
    adapter,
    controllers: [NotesController],
    providers: [EchoService, { provide: APP_FILTER, useClass: CatchAll }],
  });

  it.each([
    ['nothing', '', -32700, 'not JSON'],
    ['cut JSON', '{"jsonrpc":', -32700, 'not JSON'],
    ['Latin-1', Buffer.from(echoBody('é'), 'latin1'), -32700, 'UTF-8'],
    ['a batch', `[${echoBody('a')}]`, -32600, 'Batches'],
    ['null', 'null', -32600, 'object'],
    ['another jsonrpc', message({ jsonrpc: '1.0' }), -32600, '"jsonrpc"'],
    ['a null id', message({ id: null }), -32600, '"id"'],
    ['an id that would be rounded', message({ id: 2 ** 60 }), -32600, '"id"'],
    ['a numeric method', message({ method: 5 }), -32600, '"method"'],
    ['positional params', message({ params: [] }), -32600, '"params"'],
    ['deep nesting', `{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, -32600, 'deeper than 64'],
    ['too many items', echoBody(Array(100_001).fill(0)), -32600, 'more than 100000'],
  ])('refuses %s', async (_, body, code, cause) => {
    expect(await post(t.url, body)).toMatchObject({
      status: 400,
      body: { jsonrpc: '2.0', error: { code, message: expect.stringContaining(cause) } },
    });
  });

  it('keeps the id of a malformed request', async () => {
    expect((await post(t.url, message({ id: 'a"b', method: 5 }))).body.id).toBe('a"b');
  });

  it('accepts a notification with no body in reply', async () => {
    const method = 'notifications/x';
    expect(await post(t.url, message({ id: undefined, method }), { 'mcp-method': method })).toEqual({
      status: 202,
    });
  });

  it.each(['text/plain', 'application/x-www-form-urlencoded', 'application/jsonx', 'junk'])(
    'refuses the type %s',
    async (type) => {
      expect(await post(t.url, echoBody('a'), { 'content-type': type })).toMatchObject({
        status: 415,
        body: { error: { code: -32600 } },
      });
    },
  );

  it('names compression as the cause', async () => {
    expect(await post(t.url, gzipSync(echoBody('a')), { 'content-encoding': 'gzip' })).toMatchObject({
      status: 415,
      body: { error: { message: expect.stringContaining('Content-Encoding') } },
    });
  });

  it.each([
    ['a byte order mark', '\uFEFF', 'application/json'],
    ['a charset', '', 'Application/JSON; charset=UTF-8'],
  ])('reads other scripts with %s', async (_, start, type) => {
    const text = 'Grüße 世界 مرحبا 🙂\u2028';
    const { body } = await post(t.url, start + echoBody(text), { 'content-type': type });
    expect(body).toMatchObject({ id: 7, result: { content: [{ text }] } });
  });

  it("leaves the app's routes their own parser, limit and errors", async () => {
    const large = echoBody('x'.repeat(2 * MIB));
    expect((await post(t.url, large)).body.result.content[0].text).toHaveLength(2 * MIB);
    expect(await post(`${t.origin}/notes`, '{"a":1}')).toEqual({ status: 201, body: { a: 1 } });
    expect(await post(`${t.origin}/notes`, '{')).toEqual({ status: 418, body: { rest: true } });
    // Fastify may close the connection while the rest is still being sent.
    expect(
      await post(`${t.origin}/notes`, large).then(
        ({ status }) => status,
        () => 418,
      ),
    ).toBe(418);
  });

  describe('past the size limit', () => {
    const small = useApp({ adapter, providers: [EchoService], mcp: { limits: { bodyBytes: 1000 } } });
    const refusal = { error: { code: -32600, message: expect.stringContaining('1000 bytes') } };
    const body = echoBody('x'.repeat(1000));

    it('refuses a declared length', async () => {
      expect(await post(small.url, body)).toMatchObject({ status: 413, body: refusal });
    });

    it('refuses chunks', async () => {
      const init = { method: 'POST', headers: ECHO_HEADERS, body: new Blob([body]).stream() };
      const response = await fetch(small.url, { ...init, duplex: 'half' });
      expect([response.status, await response.json()]).toMatchObject([413, refusal]);
    });

    it('gets its answer to a client that is still sending', async () => {
      for (let round = 0; round < 3; round++) {
        expect(await post(small.url, echoBody('x'.repeat(8 * MIB)))).toMatchObject({
          status: 413,
          body: refusal,
        });
      }
    });
  });
});
