import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createRemoteJWKSet, exportJWK, generateKeyPair, type JWTPayload, jwtVerify, SignJWT } from 'jose';

export const resource = 'https://shop.example.com/mcp';

/** An authorization server's metadata and keys on loopback, and a way to sign its tokens. */
export async function startIssuer() {
  const header = { alg: 'RS256', kid: 'bench' };
  const { publicKey, privateKey } = await generateKeyPair(header.alg);
  const keys = [{ ...(await exportJWK(publicKey)), ...header }];
  const http = createServer((request, response) => {
    const document = request.url === '/jwks' ? { keys } : { issuer, jwks_uri: `${issuer}/jwks` };
    response.writeHead(200, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify(document));
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;

  return {
    env: { ISSUER: issuer },
    teardown: () => once(http.close(), 'close'),
    sign: (claims: JWTPayload) =>
      new SignJWT({
        iss: issuer,
        aud: resource,
        sub: 'u-17',
        exp: Math.floor(Date.now() / 1000) + 3600,
        ...claims,
      })
        .setProtectedHeader(header)
        .sign(privateKey),
  };
}

let remoteKeys: ReturnType<typeof createRemoteJWKSet>;
const verified = new Map<string, { claims: JWTPayload; until: number }>();

/** The check of the peers and the floor. It remembers a token for up to a minute, as this library does. */
export async function claimsOf(token: string) {
  const known = verified.get(token);
  if (known?.until > Date.now()) return known.claims;
  const issuer = process.env.ISSUER;
  remoteKeys ??= createRemoteJWKSet(new URL('/jwks', issuer));
  const { payload: claims } = await jwtVerify(token, remoteKeys, { issuer, audience: resource });
  verified.set(token, { claims, until: Math.min(Date.now() + 60_000, claims.exp * 1000) });
  return claims;
}
