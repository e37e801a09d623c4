import { Injectable, NotFoundException } from '@nestjs/common';
import { Arg, Resource } from 'nest-mcp-kit';
import { useApp } from './fixture.js';

const optional = { optional: true };

@Injectable()
class LibraryService {
  @Resource('doc://text', { mimeType: 'text/markdown' }) text() {
    return '# Hi';
  }
  @Resource('doc://logo', { mimeType: 'image/png' }) logo() {
    return Buffer.from('hi');
  }
  @Resource('doc://null') empty() {
    return null;
  }
  @Resource('doc://gone') gone() {
    throw new NotFoundException('It is gone');
  }
  @Resource('doc://broken') broken() {
    throw new Error('db secret');
  }
  @Resource('doc://large') large() {
    return 'x'.repeat(1001);
  }

  @Resource('users://me') me() {
    return { me: true };
  }
  @Resource('users://{id}') user(@Arg('id') id: string) {
    return { id };
  }
  @Resource('users://{+rest}') rest(@Arg('rest') rest: string) {
    return { rest };
  }
  @Resource('users://{id}/orders/{n}') order(@Arg('id') id: string, @Arg('n') n: number) {
    return { id, n };
  }
  @Resource('file:///docs/{+path}') file(@Arg('path') path: string) {
    return { path };
  }
  @Resource('notes://{name}.md') note(@Arg('name') name: string) {
    return { name };
  }
  @Resource('tree://root{/parts*}') tree(@Arg('parts', { type: [String] }) parts: string[]) {
    return { parts };
  }
  @Resource('page://a{#part}') page(@Arg('part') part: string) {
    return { part };
  }
  @Resource('data://report{.format}') report(@Arg('format') format: string) {
    return { format };
  }
  @Resource('map://at{;x,y}') at(@Arg('x') x: number, @Arg('y') y: number) {
    return { x, y };
  }
  @Resource('mail://{user}@{host}') mail(@Arg('user') user: string, @Arg('host') host: string) {
    return { user, host };
  }

  @Resource('shop://{tenant}/search{?q,limit}')
  search(
    @Arg('tenant') tenant: string,
    @Arg('q', optional) q?: string,
    @Arg('limit', optional) limit?: number,
  ) {
    return { tenant, q, limit };
  }

  @Resource('item://{id}{?view}')
  item(@Arg('id') id: string, @Arg('view', optional) view?: string) {
    return { id, view };
  }

  @Resource('date://on{/year}{/month}')
  date(@Arg('year') year: number, @Arg('month', optional) month?: number) {
    return { year, month };
  }

  @Resource('batch://{ids}{?fields,q}')
  batch(
    @Arg('ids', { type: [Number] }) ids: number[],
    @Arg('fields', { type: [String], optional: true }) fields?: string[],
    @Arg('q', optional) q?: string,
  ) {
    return { ids, fields, q };
  }

  @Resource('tags://all{?tag*}')
  tags(@Arg('tag', { type: [String] }) tag: string[]) {
    return { tag };
  }
}

describe('resources', () => {
  const t = useApp({ providers: [LibraryService], mcp: { limits: { resultBytes: 1000 } } });
  const read = (uri: string) => t.wire.send('resources/read', { uri });

  it.each([
    ['doc://text', { mimeType: 'text/markdown', text: '# Hi' }],
    ['doc://logo', { mimeType: 'image/png', blob: 'aGk=' }],
    ['users://me', { mimeType: 'application/json', text: '{"me":true}' }],
  ])('reads %s', async (uri, contents) => {
    expect((await read(uri)).result.contents).toEqual([{ uri, ...contents }]);
  });

  it.each([
    ['users://7', { id: '7' }],
    ['users://a%2Fb%20c', { id: 'a/b c' }],
    ['users://a%2541', { id: 'a%41' }],
    ['users://ann+x@example.com', { id: 'ann+x@example.com' }],
    ['users://世界🙂', { id: '世界🙂' }],
    ['users://%e4%b8%96', { id: '世' }],
    ['users://a,b', { id: 'a,b' }],
    ['users://YQ==', { id: 'YQ==' }],
    ["users://o'neil(1)!*", { id: "o'neil(1)!*" }],
    ['users://7/orders/2', { id: '7', n: 2 }],
    ['users://7/other', { rest: '7/other' }],
    ['file:///docs/a/b%20c,d..txt', { path: 'a/b c,d..txt' }],
    ['file:///docs/100%2525', { path: '100%25' }],
    ['notes://v1.2.md', { name: 'v1.2' }],
    ['notes://a.md.md', { name: 'a.md' }],
    ['tree://root/a/b%2Fc', { parts: ['a', 'b/c'] }],
    ['tree://root/a,b/c', { parts: ['a,b', 'c'] }],
    ['tree://root/a', { parts: ['a'] }],
    ['page://a#b/c', { part: 'b/c' }],
    ['data://report.csv', { format: 'csv' }],
    ['map://at;x=1;y=2', { x: 1, y: 2 }],
    ['mail://ann@example.com', { user: 'ann', host: 'example.com' }],
    ['shop://t/search', { tenant: 't' }],
    ['shop://t/search?limit=5&q=a%26b', { tenant: 't', q: 'a&b', limit: 5 }],
    ['shop://t/search?q=../a=b', { tenant: 't', q: '../a=b' }],
    ['date://on/2030', { year: 2030 }],
    ['date://on/2030/1', { year: 2030, month: 1 }],
    ['batch://1', { ids: [1] }],
    ['batch://1,2?fields=a%2Cb,c&q=d,e', { ids: [1, 2], fields: ['a,b', 'c'], q: 'd,e' }],
    ['item://7', { id: '7' }],
    ['item://7?view=full', { id: '7', view: 'full' }],
    ['tags://all?tag=a&tag=b', { tag: ['a', 'b'] }],
  ])('matches %s', async (uri, args) => {
    const { result, error } = await read(uri);
    expect(error ?? JSON.parse(result.contents[0].text)).toEqual(args);
  });

  it.each([
    'other://x',
    'doc://null',
    'doc://gone',
    'item://',
    'date://on/2030/1/31',
    'item://%zz',
    'notes://a.txt',
    'notes://a.md/more',
    'shop://t/search?tenant=other',
    'shop://t/search?q=a&q=b',
    'shop://t/search?__proto__=a',
    'file:///docs/../secret',
    'file:///docs/a/%2e%2e/%2E%2E/secret',
    'file:///docs/..%5Csecret',
    'file:///docs//etc/passwd',
    'file:///docs/a%00',
    'notes://..%2Fsecret.md',
    'tree://root/../secret',
  ])('does not find %s', async (uri) => {
    const { result, error } = await read(uri);
    expect(result ?? error).toMatchObject({ code: -32602, data: { uri } });
  });

  it('names a variable of the wrong type', async () => {
    expect((await read('users://7/orders/x')).error).toMatchObject({
      code: -32602,
      message: expect.stringMatching(/n\b.*number/),
    });
  });

  it('conceals a failure, and explains the limits', async () => {
    expect((await read('doc://broken')).error).toEqual({
      code: -32603,
      message: expect.stringMatching(/^Internal error\. Reference: \S+$/),
    });
    expect((await read('doc://large')).error.message).toContain('1000 bytes');
    expect((await read(`users://${'x'.repeat(8192)}`)).error.message).toContain('8192');
  });
});
