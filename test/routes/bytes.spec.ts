import { Controller, Delete, Get, Header, HttpCode, Post, StreamableFile } from '@nestjs/common';
import compression from 'compression';
import { Tool, ToolError, ToolResult } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { adapters, type AppSetup, startApp, type TestApp } from '../support/app.js';
import { TaskClient } from '../tasks/harness.js';
import { rewriting } from './support.js';

const SSN = '078-05-1120';
const person = { name: 'Ann', ssn: SSN };
const masked = { name: 'Ann', ssn: '***' };
const mask = (text: string) => text.replaceAll(SSN, '***');

@Controller('people')
class People {
  @Get('one') @Tool() one() {
    return person;
  }
  @Get('many') @Tool() many() {
    return Array(2000).fill(person);
  }
  @Get('text') @Tool() text() {
    return `Ann, ${SSN}`;
  }
  @Get('csv') @Header('Content-Type', 'text/csv') @Tool() csv() {
    return `Ann,${SSN}`;
  }
  @Get('file') @Tool() file() {
    return new StreamableFile(Buffer.from(`Ann,${SSN}`), { type: 'text/csv' });
  }
  @Get('photo') @Tool() photo() {
    return new StreamableFile(Buffer.from([0xff, 0xd8, 0, 13, 10, 13, 10]), { type: 'image/jpeg' });
  }
  @Get('blocks') @Tool() blocks() {
    return new ToolResult({ content: ['Ann', SSN].map((text) => ({ type: 'text', text })) });
  }
  @Get('taken') @Tool() taken() {
    throw new ToolError(`${SSN} is taken`);
  }
  @Post('touch') @Tool() touch() {}
  @Post('export') @Task({ required: true }) @Tool() export() {
    return person;
  }
  @Delete('one') @HttpCode(204) @Tool() remove() {
    return person;
  }
  @Delete('all') @HttpCode(204) @Task() @Tool() purge() {
    return person;
  }
}

describe.each(adapters)("a route's response on %s", (adapter) => {
  let app: TestApp;
  const start = async (configure?: AppSetup['configure']) =>
    (app = await startApp({
      adapter,
      controllers: [People],
      imports: [McpTasksModule.forRoot({})],
      configure,
    }));
  const resultOf = async (name: string) => (await app.wire.call(`people_${name}`)).result;
  const exported = () => new TaskClient(app).resultOf('people_export');
  afterEach(() => app.close());

  it('is masked in every kind of result by code that rewrites its bytes', async () => {
    await start(rewriting('/people', mask));
    expect(await (await fetch(`${app.origin}/people/one`)).json()).toEqual(masked);
    expect(await resultOf('one')).toMatchObject({
      structuredContent: masked,
      content: [{ text: JSON.stringify(masked) }],
    });
    expect((await resultOf('text')).content).toEqual([{ type: 'text', text: 'Ann, ***' }]);
    expect((await resultOf('file')).content[0].resource).toMatchObject({ text: 'Ann,***' });
    expect((await resultOf('photo')).content[0].data).toBe('/9gADQoNCg==');
    expect((await resultOf('blocks')).content.map(({ text }) => text)).toEqual(['Ann', '***']);
    expect(await resultOf('taken')).toMatchObject({ isError: true, content: [{ text: '*** is taken' }] });
    expect((await exported()).structuredContent).toEqual(masked);
  });

  it("has the route's status and headers, and no body where the method returns nothing", async () => {
    const seen: unknown[] = [];
    await start(
      rewriting('/people', (text, response) => {
        seen.push([response.statusCode, String(response.getHeader('content-type')).split(';')[0], text]);
        return text;
      }),
    );
    await resultOf('csv');
    expect((await resultOf('touch')).content[0].text).toBe('Done.');
    expect(seen[0]).toEqual([200, 'text/csv', `Ann,${SSN}`]);
    expect(JSON.stringify(seen)).not.toContain('Done.');
    await exported();
    expect(seen.at(-1)).toEqual([201, 'application/json', JSON.stringify(person)]);
  });

  it('is withheld if what comes out cannot be read', async () => {
    await start(rewriting('/people', (text) => `<xml>${text}</xml>`));
    expect(await resultOf('one')).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('The tool ran') }],
    });
    expect(JSON.stringify([await resultOf('one'), await exported()])).not.toContain(SSN);
  });

  it("is masked by the app's serializer", async () => {
    await start((host) => {
      const server = host.getHttpAdapter().getInstance();
      if (adapter === 'fastify') server.setReplySerializer((value) => mask(JSON.stringify(value)));
      else server.set('json replacer', (key, value) => (key === 'ssn' ? '***' : value));
    });
    expect((await resultOf('one')).structuredContent).toEqual(masked);
  });

  it('is unchanged by compression, and may still be a task', async () => {
    await start((host) => host.use(compression({ threshold: 0, enforceEncoding: 'gzip' })));
    expect((await resultOf('many')).structuredContent).toEqual(Array(2000).fill(person));
    expect((await exported()).structuredContent).toEqual(person);
  });

  it('is empty with status 204', async () => {
    await start();
    expect(await (await fetch(`${app.origin}/people/one`, { method: 'DELETE' })).text()).toBe('');
    for (const result of [await resultOf('remove'), await new TaskClient(app).resultOf('people_purge')])
      expect([result.content, result.structuredContent]).toEqual([
        [{ type: 'text', text: 'Done.' }],
        undefined,
      ]);
  });
});
