import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

it("serves the sample's view over stdio, from any working directory", async () => {
  const mimeType = 'text/html;profile=mcp-app';
  const extensions = { 'io.modelcontextprotocol/ui': { mimeTypes: [mimeType] } };
  const client = new Client({ name: 'host', version: '1' }, { capabilities: { extensions } });
  const args = ['-r', require.resolve('../support/register.cjs'), require.resolve('../../sample/stdio.ts')];
  try {
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd: tmpdir(), stderr: 'ignore' }),
    );
    expect(client.getServerCapabilities().extensions).toEqual({ 'io.modelcontextprotocol/ui': {} });
    const { tools } = await client.listTools();
    const uri = (tools.find(({ name }) => name === 'orders_show')._meta.ui as any).resourceUri;
    const text = readFileSync(require.resolve('../../sample/orders/order.view.html'), 'utf8');
    expect((await client.readResource({ uri })).contents).toEqual([
      { uri, mimeType, text, _meta: { ui: { prefersBorder: true } } },
    ]);
  } finally {
    await client.close();
  }
});
