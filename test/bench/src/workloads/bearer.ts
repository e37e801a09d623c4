import 'reflect-metadata';
import { verifyBearerToken } from '@modelcontextprotocol/server';
import { Controller, type ExecutionContext, UnauthorizedException, UseGuards } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { McpHttpControllerFor, StreamableHttpTransport } from '@rekog/mcp-nest';
import { McpAuthModule } from 'nest-mcp-kit/auth';
import { modernRequest, withHeaders } from '../client.js';
import { claimsOf, resource, startIssuer } from '../issuer.js';
import { callTool, floorOf } from '../servers/floor.js';
import { assertRefused, verifyCall } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

const requiredScopes = ['orders:read'];

const bearerGuard = {
  async canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = await claimsOf(request.headers.authorization?.slice('Bearer '.length)).catch(() => {
      throw new UnauthorizedException();
    });
    const scopes = request.user.scope.split(' ');
    return requiredScopes.every((scope) => scopes.includes(scope));
  },
};

const transport = new StreamableHttpTransport();

@Controller('mcp')
@UseGuards(bearerGuard)
class PeerController extends McpHttpControllerFor(transport) {}

const verifier = {
  async verifyAccessToken(token: string) {
    const { sub, scope, exp } = await claimsOf(token);
    return { token, clientId: sub, scopes: (scope as string).split(' '), expiresAt: exp };
  },
};

let issuer: Awaited<ReturnType<typeof startIssuer>>;

const callWith = (token: string) => (params: object) =>
  withHeaders(modernRequest('tools/call', params), { authorization: `Bearer ${token}` });

export default {
  description: 'the small call with a bearer JWT',
  setup: async () => (issuer = await startIssuer()),
  ...compare({
    kit: { imports: [McpAuthModule.forRoot({ issuer: process.env.ISSUER, resource, requiredScopes })] },
    mcpNest: { controllers: [PeerController], options: { transports: [transport] } },
    sdk: {
      authenticate: ({ headers }) => verifyBearerToken(headers.authorization, { verifier, requiredScopes }),
    },
    floor: { ...floorOf(callTool), providers: [{ provide: APP_GUARD, useValue: bearerGuard }] },
  }),
  async verify(server) {
    const scope = 'openid profile orders:read';
    const token = await issuer.sign({ scope });
    const request = await verifyCall(server, smallCall, callWith(token));

    const narrow = await issuer.sign({ scope: 'openid' });
    const badTokens = {
      'an empty token': '',
      'a missing scope': narrow,
      'a wrong signature': token.replace(/[^.]+$/, narrow.split('.')[2]),
      'an expired token': await issuer.sign({ scope, exp: 1 }),
      'another audience': await issuer.sign({ scope, aud: 'https://other.example.com' }),
    };
    for (const [what, bad] of Object.entries(badTokens))
      await assertRefused(server, callWith(bad)({ name: smallCall.name, arguments: smallCall.input }), what);
    return request;
  },
} satisfies WorkloadDefinition;
