import { Controller, Get, Injectable, Param, Req } from '@nestjs/common';
import { Arg, Complete, McpContext, McpExtension, McpMethod, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { McpAuthModule, type McpAuthOptions, Scopes } from 'nest-mcp-kit/auth';
import { type AppSetup, startApp } from '../support/app.js';
import { RESOURCE } from './issuer.js';

@Injectable()
export class Lobby {
  @Tool({ name: 'whoami', description: 'The caller' })
  whoami(ctx: McpContext) {
    return JSON.stringify(ctx.request.user);
  }
}

@Scopes('bank:read')
@Injectable()
export class Bank {
  paid = 0;

  @Tool({ name: 'balance', description: 'The balance' })
  balance() {
    return '7';
  }

  @Scopes('bank:pay')
  @Tool({ name: 'pay', description: 'Pay' })
  pay() {
    return `paid ${++this.paid}`;
  }

  @Tool({ name: 'close', description: 'Close the account', confirm: () => 'Close it?' })
  close() {
    return 'closed';
  }

  @Resource('bank://rates', { cache: { ttlMs: 1000, cacheScope: 'public' } })
  rates() {
    return 'rates';
  }

  @Resource('bank://accounts/{id}')
  account(@Arg('id') id: string) {
    return id;
  }

  @Scopes('bank:letters')
  @Prompt({ name: 'letter', description: 'A letter' })
  letter(@Arg('to') to: string) {
    return to;
  }
}

@Injectable()
export class Directory {
  @Scopes('directory')
  @Complete({ prompt: 'letter', argument: 'to' })
  names() {
    return ['ann'];
  }
}

@McpExtension('com.example/vault')
export class Vault {
  @Scopes('vault')
  @McpMethod('vault/open')
  open() {
    return { open: true };
  }
}

@Controller('cards')
export class CardsController {
  @Scopes('cards')
  @Tool({ name: 'card', description: 'A card' })
  @Get(':id')
  card(@Param('id') id: string, @Req() request) {
    return `${id} of ${request.user?.sub}`;
  }
}

export function startBank(auth: Partial<McpAuthOptions> & { issuer: string }, setup: AppSetup = {}) {
  return startApp({
    ...setup,
    imports: [McpAuthModule.forRoot({ resource: RESOURCE, ...auth }), ...(setup.imports ?? [])],
    providers: [Lobby, Bank, Directory, Vault, ...(setup.providers ?? [])],
    controllers: [CardsController, ...(setup.controllers ?? [])],
  });
}

/** The status, and the parameters of the challenge. */
export function challengeOf({ status, headers }: { status: number; headers: Headers }) {
  const pairs = [...(headers.get('www-authenticate') ?? '').matchAll(/(\w+)="([^"]*)"/g)];
  return { status, ...Object.fromEntries(pairs.map(([, name, value]) => [name, value])) };
}
