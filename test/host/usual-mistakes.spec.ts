import { Headers, Injectable } from '@nestjs/common';
import { Field, McpContext, McpModule, Tool } from 'nest-mcp-kit';
import { McpAuthModule } from 'nest-mcp-kit/auth';
import { createMcpTestClient } from 'nest-mcp-kit/testing';
import { bootError, startApp } from '../support/app.js';

it('stops the boot at a misspelt option of the server', async () => {
  const server = McpModule.forRootAsync({ useFactory: () => ({ name: 'a', version: '1', guard: [] }) });
  expect(await bootError({ mcp: false, imports: [server] })).toContain(
    'McpModule: "guard" is not an option. Did you mean "guards"?',
  );
});

it('stops the boot at a misspelt option of authorization', async () => {
  const auth = McpAuthModule.forRootAsync({
    useFactory: () => ({
      issuer: 'http://127.0.0.1',
      resource: 'http://127.0.0.1/mcp',
      requiredScope: ['a'],
    }),
  });
  expect(await bootError({ imports: [auth] })).toContain(
    'McpAuthModule: "requiredScope" is not an option. Did you mean "requiredScopes"?',
  );
});

it('gives the context to a parameter that still has the @Ctx() of a microservice', async () => {
  // Both leave the same metadata.
  const Ctx = Headers;

  @Injectable()
  class Moved {
    @Tool()
    active(@Ctx() context: McpContext) {
      return context.active;
    }
  }

  const { app, close } = await startApp({ providers: [Moved] });
  try {
    const client = await createMcpTestClient(app);
    expect((await client.callTool('moved_active', {})).text).toBe('true');
  } finally {
    await close();
  }
});

it('takes the bare @Field() that boot errors suggest', async () => {
  class NoteDto {
    @Field() text!: string;
  }

  @Injectable()
  class Notes {
    @Tool({ output: NoteDto })
    echo(note: NoteDto) {
      return note;
    }
  }

  const { app, close } = await startApp({ providers: [Notes] });
  try {
    const client = await createMcpTestClient(app);
    expect((await client.callTool('notes_echo', { text: 'hi' })).structuredContent).toEqual({ text: 'hi' });
  } finally {
    await close();
  }
});
