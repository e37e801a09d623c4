// A real authorization server on loopback. It signs in "ann", who consents to whatever is asked.
import { generateKeyPairSync } from 'node:crypto';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const port = Number(process.argv[2]);
const scopes = ['mcp', 'bank:read', 'bank:pay'];
const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [privateKey.export({ format: 'jwk' })] },
  clients: [
    { client_id: 'host', redirect_uris: ['http://127.0.0.1/callback'], token_endpoint_auth_method: 'none' },
  ],
  findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  features: {
    devInteractions: { enabled: false },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: () => ({ scope: scopes.join(' '), accessTokenFormat: 'jwt' }),
    },
  },
});

async function consent(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: 'ann', clientId: params.client_id });
  grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId: 'ann' }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
createServer((request, response) =>
  (request.url.startsWith('/interaction/') ? consent : serve)(request, response),
).listen(port, '127.0.0.1', () => console.log('listening'));
