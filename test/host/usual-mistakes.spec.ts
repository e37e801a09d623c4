import { Body, Controller, Headers, Injectable, Post } from '@nestjs/common';
import { IsString } from 'class-validator';
import { Arg, Field, McpContext, McpModule, Tool } from 'nest-mcp-kit';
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

it('stops the boot where the client would supply the user', async () => {
  class Refund {
    @IsString() order!: string;
  }
  class User {
    @IsString() email!: string;
  }

  @Injectable()
  class Refunds {
    @Tool() second(_refund: Refund, _user: User) {}
    @Tool({ input: Refund }) described(_refund: object, _user: User) {}
    @Tool() meant(_refund: Refund, @Arg('payee') _payee: User) {}
  }

  @Controller()
  class Routes {
    @Post() @Tool() route(_user: User, @Body() _refund: Refund) {}
  }

  const error = await bootError({ providers: [Refunds], controllers: [Routes] });
  expect(error).toContain(
    "Refunds.second: parameter 2 would let the client supply a User. Mark it @Arg('name')",
  );
  expect(error).toContain('Refunds.described: parameter 2 would let the client supply a User');
  expect(error).toContain('Routes.route: parameter 1 would let the client supply a User. Mark it @Body()');
  expect(error).not.toContain('Refunds.meant');
});
