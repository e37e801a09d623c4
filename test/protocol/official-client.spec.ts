import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { IsString } from 'class-validator';
import { Arg, Complete, McpContext, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { adapters } from '../support/app.js';
import { EchoService } from './echo.service.js';
import { useApp } from './fixture.js';

class ParcelDto {
  @IsString() city!: string;
}

@Injectable()
class ShopService {
  @Tool({ name: 'ship', output: ParcelDto })
  ship(@Arg('city', { header: 'City' }) city: string, context: McpContext) {
    context.progress(1, 1);
    return { city, cost: 3 };
  }

  @Resource('cities://{name}') city(@Arg('name') name: string) {
    return name;
  }
  @Prompt({ name: 'greet' }) greet(@Arg('name') name: string) {
    return `Hello ${name}`;
  }
  @Complete({ prompt: 'greet', argument: 'name' }) names(typed: string) {
    return [`${typed}nn`];
  }
}

describe.each(adapters)('the official client on %s', (adapter) => {
  const t = useApp({ adapter, providers: [EchoService, ShopService], mcp: { pageSize: 1 } });
  const client = new Client({ name: 'spec', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
  beforeAll(() => client.connect(new StreamableHTTPClientTransport(new URL(t.url))));
  afterAll(() => client.close());

  it('discovers the server', () => {
    expect(client.getServerVersion()).toMatchObject({ name: 'test', version: '1.0.0' });
  });

  it('lists tools across pages, and calls one with a mirrored argument and progress', async () => {
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['echo', 'ship']);
    const onprogress = jest.fn();
    const result = await client.callTool({ name: 'ship', arguments: { city: '東京' } }, { onprogress });
    expect(result.structuredContent).toEqual({ city: '東京' });
    expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ progress: 1, total: 1 }));
  });

  it('sees both kinds of error', async () => {
    expect((await client.callTool({ name: 'echo', arguments: {} })).isError).toBe(true);
    await expect(client.callTool({ name: 'unknown' })).rejects.toMatchObject({ code: -32602 });
  });

  it('reads a resource', async () => {
    expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(1);
    expect((await client.readResource({ uri: 'cities://Köln' })).contents).toMatchObject([{ text: 'Köln' }]);
  });

  it('gets and completes a prompt', async () => {
    const { messages } = await client.getPrompt({ name: 'greet', arguments: { name: 'Ann' } });
    expect(messages).toMatchObject([{ content: { text: 'Hello Ann' } }]);
    const ref = { type: 'ref/prompt', name: 'greet' } as const;
    const { completion } = await client.complete({ ref, argument: { name: 'name', value: 'A' } });
    expect(completion.values).toEqual(['Ann']);
  });
});
