import { Controller, Get, Post } from '@nestjs/common';
import { Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { adapters, startApp, type TestApp } from '../support/app.js';
import { FOLLOWS, YES } from '../tasks/harness.js';

const person = (name = 'Ann') => ({ name, ssn: '078-05-1120' });
const output = { type: 'object', properties: { name: { type: 'string' }, ssn: { type: 'string' } } } as const;

@Controller('people')
class People {
  @Get('one') @Tool() one() {
    return person();
  }
  @Get('large') @Tool() large() {
    return person('é'.repeat(100_000));
  }
  @Get('typed') @Tool({ output }) typed() {
    return person();
  }
  @Get('text') @Tool() text() {
    return 'Ann';
  }
  @Get('broken') @Tool() broken() {
    return person('broken');
  }
  @Post('hire') @Tool({ confirm: true }) hire() {
    return person();
  }
  @Post('export') @Task() @Tool() export() {
    return person();
  }
  @Post('archive') @Task({ required: true }) @Tool() archive() {
    return person();
  }
}

function redact({ name }) {
  if (name === 'broken') throw new Error('No rules.');
  return { data: { name } };
}

describe.each(adapters)('a route whose response is redacted outside Nest, on %s', (adapter) => {
  let app: TestApp;
  const redacted = { data: { name: 'Ann' } };

  beforeAll(async () => {
    app = await startApp({
      adapter,
      controllers: [People],
      imports: [McpTasksModule.forRoot({})],
      configure(app) {
        if (adapter === 'fastify') {
          const hook = (_request, _reply, payload) => Promise.resolve(payload).then(redact);
          return void app.getHttpAdapter().getInstance().addHook('preSerialization', hook);
        }
        app.use('/people', (_request, response, next) => {
          const json = response.json.bind(response);
          response.json = (body) => json(redact(body));
          next();
        });
      },
    });
  });
  afterAll(() => app.close());

  it('gives what the route gives', async () => {
    expect(await (await fetch(`${app.origin}/people/one`)).json()).toEqual(redacted);
    const { result, text } = await app.wire.call('people_one');
    expect([result.structuredContent, JSON.parse(text!)]).toEqual([redacted, redacted]);
    expect((await app.wire.call('people_large')).result.structuredContent.data.name).toHaveLength(100_000);
    expect((await app.wire.call('people_text')).text).toBe('Ann');
  });

  it('keeps the shape of "output"', async () => {
    expect((await app.wire.call('people_typed')).result.structuredContent).toEqual({ name: 'Ann' });
  });

  it('redacts a recorded response too', async () => {
    const wire = app.wire.with({ capabilities: FOLLOWS });
    const { requestState } = (await wire.call('people_hire')).result;
    const round = { name: 'people_hire', requestState, inputResponses: { confirm: YES } };
    const replies = [await wire.send('tools/call', round), await wire.send('tools/call', round)];
    expect(replies.map(({ result }) => result.structuredContent)).toEqual([redacted, redacted]);
  });

  it('withholds the result if the redaction fails', async () => {
    const { result } = await app.wire.call('people_broken');
    expect(result.isError).toBe(true);
    expect(JSON.stringify(result)).not.toContain(person().ssn);
  });

  it('makes no task, whose result would get past it', async () => {
    const wire = app.wire.with({ capabilities: FOLLOWS });
    expect((await wire.call('people_export')).result.structuredContent).toEqual(redacted);
    expect((await wire.call('people_archive')).result.isError).toBe(true);
    expect(app.logs.join()).toContain('Move that to an interceptor');
  });
});
