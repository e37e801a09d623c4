import { randomUUID } from 'node:crypto';
import { serveStdio } from 'nest-mcp-kit/stdio';
import { AppModule } from './app.module.js';
import { TokensService } from './auth/tokens.service.js';

/** With no secret, the shop is this process's own, and so is its customer. */
function localToken(): string | undefined {
  if (process.env.JWT_SECRET) return undefined;
  process.env.JWT_SECRET = randomUUID();
  return new TokensService().issue({ id: 'customer-1', role: 'customer' });
}

// The same guards run as over HTTP, and they want a token.
const token = process.env.SHOP_TOKEN || localToken();

void serveStdio(AppModule, { headers: { authorization: token && `Bearer ${token}` } });
