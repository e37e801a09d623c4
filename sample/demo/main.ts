import { randomUUID } from 'node:crypto';
import { NestFactory } from '@nestjs/core';
import { AppModule } from '../app.module.js';
import { TokensService } from '../auth/tokens.service.js';
import type { Role } from '../auth/user.js';
import { backgroundSteps } from './background-steps.js';
import { questionSteps } from './question-steps.js';
import { basicSteps } from './steps.js';
import { Visitor } from './visitor.js';

const steps = { ...basicSteps, ...questionSteps, ...backgroundSteps };

async function walkThrough(url: URL, tokens: TokensService): Promise<void> {
  const signIn = async (role: Role): Promise<Visitor> => {
    const visitor = new Visitor(url, tokens.issue({ id: `${role}-${randomUUID()}`, role }));
    await visitor.connect();
    return visitor;
  };

  console.log(`Walking through the shop at ${url.href}`);
  for (const [title, step] of Object.entries(steps)) {
    console.log(`\n${title}`);
    const visitors = {
      customer: await signIn('customer'),
      otherCustomer: await signIn('customer'),
      support: await signIn('support'),
      impostor: new Visitor(url, 'not-a-token'),
    };
    const shown = await step(visitors);
    console.group();
    console.log(typeof shown === 'string' ? shown : JSON.stringify(shown));
    console.groupEnd();
    await Promise.all(Object.values(visitors).map(({ mcp }) => mcp.close()));
  }
  console.log(`\nAll ${Object.keys(steps).length} steps passed.`);
}

async function main(): Promise<void> {
  const { MCP_URL, JWT_SECRET } = process.env;
  if (MCP_URL) {
    if (!JWT_SECRET) throw new Error('The demo signs its own tokens. Give it and the shop one JWT_SECRET.');
    return walkThrough(new URL(MCP_URL), new TokensService());
  }

  const app = await NestFactory.create(AppModule, { logger: ['error', 'warn'] });
  await app.listen(0, '127.0.0.1');
  await walkThrough(new URL('/mcp', await app.getUrl()), app.get(TokensService));
  await app.close();
}

// A failed step is an unhandled rejection: Node prints it and exits with status 1.
void main();
