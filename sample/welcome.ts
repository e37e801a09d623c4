import type { TokensService } from './auth/tokens.service.js';

export function welcome(origin: string, tokens: TokensService): string {
  const customer = tokens.issue({ id: 'customer-1', role: 'customer' });
  const support = tokens.issue({ id: 'support-1', role: 'support' });
  const shop = { type: 'http', url: `${origin}/mcp`, headers: { Authorization: `Bearer ${customer}` } };

  return `
The shop serves MCP at ${shop.url}. Give your client this configuration:

${JSON.stringify({ mcpServers: { shop } }, null, 2)}

The same token opens the REST API:

  curl -H 'Authorization: Bearer ${customer}' ${origin}/orders

That token is a customer's. Support sees, ships and refunds everyone's orders:

  ${support}

Tokens last a day. Set JWT_SECRET to keep them valid across restarts and instances.
Several instances also need the same DATABASE_URL, REDIS_URL and MCP_SECRET.
`;
}
