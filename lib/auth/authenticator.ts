import { Injectable, UnauthorizedException } from '@nestjs/common';
import { conceal, isRecord, testUserOf, unavailable } from '../extension/index.js';
import { type HostRequest, McpError } from '../index.js';
import type { Challenge, ProtectedResource } from './protected-resource.js';
import { CLOCK_TOLERANCE_S, type TokenClaims, TokenVerifier } from './token.verifier.js';

/** What came of one request's token. */
export interface Grant {
  readonly scopes: ReadonlySet<string>;
  readonly claims?: TokenClaims;
  readonly expiresAt?: number;
  readonly refusal?: McpError;
  /** What to tell the client, if the request ends in a refusal. */
  challenge?: Challenge;
}

const BEARER = /^Bearer(?: +(.*))?$/i;
const TOKEN_IN_QUERY = /[?&]access_token=/;

const refused = (refusal: McpError, challenge?: Challenge): Grant => ({
  scopes: new Set(),
  refusal,
  challenge,
});

const invalid = (problem: string): Grant =>
  refused(McpError.refusal(401, `The access token ${problem}.`), { error: 'invalid_token' });

/** Checks a request's bearer token. What every token must meet is here, so that no verifier can leave it out. */
@Injectable()
export class Authenticator {
  constructor(private readonly verifier: TokenVerifier) {}

  /** It never rejects. */
  async authenticate(request: HostRequest & { url?: string }, resource: ProtectedResource): Promise<Grant> {
    const token = BEARER.exec(String(request.headers.authorization))?.[1];
    const testUser = testUserOf(request);
    if (!token && isRecord(testUser)) return { scopes: resource.scopesOf(testUser), claims: testUser };
    if (!token)
      return refused(McpError.refusal(401, 'Send an access token as "Authorization: Bearer <token>".'), {});
    if (TOKEN_IN_QUERY.test(request.url ?? ''))
      return refused(McpError.refusal(400, 'Remove access_token from the URL.'), {
        error: 'invalid_request',
      });

    let claims: TokenClaims | undefined;
    try {
      claims = await this.verifier.verify(token, resource);
    } catch (error) {
      if (error instanceof McpError && error.status === 503) return refused(error);
      if (error instanceof UnauthorizedException) return invalid('is not valid');
      const summary = 'The access token could not be checked. Send the request again later.';
      return refused(unavailable(conceal(withoutToken(error, token), undefined, summary)));
    }
    if (!isRecord(claims) || claims.active === false) return invalid('is not valid');
    const expiresAt = claims.exp === undefined ? undefined : claims.exp * 1000;
    if (expiresAt !== undefined && !(expiresAt > Date.now())) return invalid('has expired');
    if (!((claims.nbf ?? 0) <= Date.now() / 1000 + CLOCK_TOLERANCE_S)) return invalid('is not valid yet');
    if (claims.cnf) return invalid("is bound to its holder's key, and cannot be used as a bearer token");
    if (!resource.isAudience(claims.aud)) return invalid('was not issued for this server');
    // Callers with no name would count as one, and could continue each other's calls and read each other's tasks.
    if (!claims.sub) return invalid('names no subject');
    return { scopes: resource.scopesOf(claims), claims, expiresAt };
  }
}

/** A verifier's error may quote the token, which must stay out of the log. */
function withoutToken(error: unknown, token: string): Error {
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  return Object.assign(new Error(message.replaceAll(token, '[token]')), {
    stack: stack?.replaceAll(token, '[token]'),
  });
}
