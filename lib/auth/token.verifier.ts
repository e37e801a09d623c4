/** For `nbf`, which some issuers set to their own present. `exp` is checked with none. */
export const CLOCK_TOLERANCE_S = 30;

/** What a token says: the payload of a JWT, or an introspection response. It becomes `request.user`. */
export interface TokenClaims {
  sub?: string;
  aud?: string | string[];
  /** In seconds since 1970. */
  exp?: number;
  nbf?: number;
  scope?: string | string[];
  scp?: string | string[];
  [claim: string]: unknown;
}

/** The server that a token was sent to. */
export interface TokenTarget {
  readonly issuer: string;
  readonly resource: string;
  readonly jwksUri?: string;
}

/** Provide your own, in any module, for tokens that are not JWTs. */
export abstract class TokenVerifier {
  /**
   * Gives the claims of a token that the issuer vouches for, or undefined. `sub`, `aud`, `exp`, `nbf` and `cnf` are
   * checked afterwards. An error that it throws is a 503, unless it is an `UnauthorizedException`.
   */
  abstract verify(
    token: string,
    target: TokenTarget,
  ): TokenClaims | undefined | Promise<TokenClaims | undefined>;
}
