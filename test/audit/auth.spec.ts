import { Injectable } from '@nestjs/common';
import { Tool } from 'nest-mcp-kit';
import { McpAuthModule, Scopes, TokenVerifier } from 'nest-mcp-kit/auth';
import { McpTelemetryModule } from 'nest-mcp-kit/otel';
import { startSdk } from '../otel/sdk.js';
import { startApp } from '../support/app.js';
import { Recorder, SIGNED_IN, TOKEN } from './bank.js';

const resource = 'http://127.0.0.1/mcp';
const sdk = startSdk();

@Injectable()
class Vault {
  @Scopes('vault')
  @Tool({ name: 'open', description: 'Needs a scope' })
  open() {}
}

it.each(['first', 'last'])(
  'sees token and scope denials when McpAuthModule is imported %s',
  async (place) => {
    await sdk.reset();
    const audit = new Recorder();
    const imports = [
      McpAuthModule.forRoot({ issuer: 'http://127.0.0.1', resource }),
      McpTelemetryModule.forRoot(),
    ];
    const verify = (token: string) => token === TOKEN && { sub: 'alice', aud: resource, azp: 'desk' };
    const app = await startApp({
      imports: place === 'first' ? imports : imports.reverse(),
      providers: [Vault, audit.provider, { provide: TokenVerifier, useValue: { verify } }],
    });
    await app.wire.call('open');
    await app.wire.call('open', {}, { headers: { authorization: 'Bearer forged' } });
    await app.wire.call('open', {}, { headers: SIGNED_IN });
    await app.close();
    const denied = (status: number) => ({ name: 'open', outcome: 'denied', error: { status } });
    expect(audit.events).toMatchObject([
      denied(401),
      denied(401),
      { ...denied(403), principal: 'alice', clientId: 'desk' },
    ]);
    expect(sdk.spans().map(({ attributes }) => attributes['error.type'])).toEqual(['401', '401', '403']);
  },
);
