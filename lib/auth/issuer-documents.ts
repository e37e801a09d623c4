import { Readable } from 'node:stream';
import getRawBody from 'raw-body';
import { isRecord } from '../extension/index.js';
import type { JsonObject } from '../index.js';
import { isSecureUrl } from './auth.options.js';

const MAX_BYTES = 512 * 1024;

/** Redirects are not followed: one could lead away from https. */
export async function fetchJson(url: string, signal: AbortSignal): Promise<JsonObject> {
  const done = new AbortController();
  try {
    const { status, body } = await fetch(url, {
      headers: { accept: 'application/json, application/jwk-set+json' },
      redirect: 'manual',
      signal: AbortSignal.any([signal, done.signal]),
    });
    if (status !== 200 || !body) throw new Error(`the status is ${status}`);
    const stream = Readable.from(body, { objectMode: false }).on('error', () => {});
    const document: unknown = JSON.parse(await getRawBody(stream, { limit: MAX_BYTES, encoding: 'utf8' }));
    if (!isRecord(document)) throw new Error('it is not a JSON object');
    return document;
  } catch (error) {
    const { message, cause } = error as Error & { cause?: Error };
    throw new Error(`${url}: ${cause?.message || message}`, { cause: error });
  } finally {
    // Frees the connection of a body that was not read to its end.
    done.abort();
  }
}

/** RFC 8414 first, then OpenID Connect Discovery. */
function metadataUrls(issuer: string): Set<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}

export async function discoverJwksUri(issuer: string, signal: AbortSignal): Promise<string> {
  const problems: string[] = [];
  for (const url of metadataUrls(issuer)) {
    try {
      const { issuer: named, jwks_uri: jwksUri } = await fetchJson(url, signal);
      if (named !== issuer) problems.push(`${url}: it is for the issuer ${JSON.stringify(named)}`);
      else if (isSecureUrl(jwksUri)) return jwksUri;
      else problems.push(`${url}: its jwks_uri is not an https URL`);
    } catch (error) {
      problems.push((error as Error).message);
    }
  }
  throw new Error(problems.join('; '));
}
