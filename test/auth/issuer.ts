import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { SignJWT } from 'jose';

export const RESOURCE = 'https://api.example.com/mcp';
export const METADATA_URL = 'https://api.example.com/.well-known/oauth-protected-resource/mcp';

export const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;
export const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });

export function newKey() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const kid = randomUUID();
  return { kid, privateKey, jwk: { ...publicKey.export({ format: 'jwk' }), kid } };
}

/** An issuer on loopback that signs whatever a test asks for, and can be made to misbehave. */
export async function startIssuer({
  path = '',
  metadataPath = '/.well-known/oauth-authorization-server',
} = {}) {
  const server = createServer(({ url }, response) => {
    issuer.requests.push(url!);
    if (url === metadataPath) response.end(JSON.stringify(issuer.metadata));
    else if (url !== '/keys') response.writeHead(404).end();
    else if (issuer.fault) issuer.fault(response);
    else response.end(JSON.stringify({ keys: issuer.keys.map(({ jwk }) => jwk) }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const issuer = {
    url: origin + path,
    metadata: { issuer: origin + path, jwks_uri: `${origin}/keys` },
    keys: [newKey()],
    requests: [] as string[],
    fault: undefined as ((response: ServerResponse) => unknown) | undefined,
    keyFetches: (): number => issuer.requests.filter((url) => url === '/keys').length,
    claims: (claims?: object) => ({
      iss: origin + path,
      aud: RESOURCE,
      sub: 'ann',
      exp: inSeconds(3600),
      ...claims,
    }),
    sign(claims?: object, key?: ReturnType<typeof newKey>): Promise<string> {
      const { kid, privateKey } = key ?? issuer.keys.at(-1)!;
      return new SignJWT(issuer.claims(claims)).setProtectedHeader({ alg: 'ES256', kid }).sign(privateKey);
    },
    as: async (claims?: object) => bearer(await issuer.sign(claims)),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return issuer;
}

export type Issuer = Awaited<ReturnType<typeof startIssuer>>;
