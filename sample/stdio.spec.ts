import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

async function searchOrders(env) {
  const client = new Client({ name: 'test', version: '1' });
  // The client reports each line of stdout that is no message.
  const noise = [];
  client.onerror = (error) => noise.push(error);
  try {
    await client.connect(
      new StdioClientTransport({ command: 'npm', args: ['run', '--silent', 'stdio'], env, stderr: 'ignore' }),
    );
    return { noise, orders: (await client.callTool({ name: 'orders_search' })).structuredContent };
  } finally {
    await client.close();
  }
}

describe('the sample shop on stdio', () => {
  it("prints nothing but protocol, and shows one customer's orders", async () => {
    expect(await searchOrders({})).toEqual({
      noise: [],
      orders: { result: [expect.objectContaining({ customerId: 'customer-1' })] },
    });
  });

  it('wants a token once it has a secret', async () => {
    await expect(searchOrders({ JWT_SECRET: 'known to this test only' })).rejects.toThrow(
      /Authorization: Bearer/,
    );
  });
});
