import type { JsonObject } from '../index.js';
import type { McpAuthServerOptions } from './auth.options.js';
import type { TokenClaims, TokenTarget } from './token.verifier.js';

export const WELL_KNOWN = '/.well-known/oauth-protected-resource';

export interface Challenge {
  error?: 'invalid_request' | 'invalid_token' | 'insufficient_scope';
  /** Default: those of a first sign-in. */
  scopes?: readonly string[];
}

/** The case of a URL's scheme and host means nothing, and neither does a slash that is its whole path. */
const canonical = (audience: string): string =>
  audience.replace(/^(https?:\/\/[^/]+)(\/$)?/i, (_match, origin: string) => origin.toLowerCase());

const wordsOf = (claim: unknown): string[] =>
  (typeof claim === 'string' ? claim.split(' ') : [claim].flat()).filter((word) => typeof word === 'string');

/** One MCP server as OAuth sees it. */
export class ProtectedResource implements TokenTarget {
  readonly issuer: string;
  readonly resource: string;
  readonly jwksUri?: string;
  readonly audience: string;
  readonly requiredScopes: readonly string[];
  /** Never taken from a request, whose sender could then choose it. */
  readonly metadataUrl: URL;
  /** Those that the options name. */
  readonly namedScopes: readonly string[];
  private readonly firstScopes: string[];
  private readonly implied: Map<string, string[]>;

  constructor(options: McpAuthServerOptions) {
    const { scopes = [], requiredScopes = [], impliedScopes = {} } = options;
    const { origin, pathname } = new URL(options.resource);
    this.issuer = options.issuer;
    this.resource = canonical(options.resource);
    this.jwksUri = options.jwksUri;
    this.audience = canonical(options.audience ?? options.resource);
    this.requiredScopes = requiredScopes;
    this.metadataUrl = new URL(origin + WELL_KNOWN + pathname.replace(/\/$/, ''));
    this.firstScopes = [...new Set([...requiredScopes, ...scopes])];
    this.namedScopes = [...this.firstScopes, ...Object.keys(impliedScopes)];
    this.implied = new Map(Object.entries(impliedScopes));
  }

  /** RFC 9728. */
  get metadata(): JsonObject {
    return {
      resource: this.resource,
      authorization_servers: [this.issuer],
      scopes_supported: this.firstScopes.length > 0 ? this.firstScopes : undefined,
      bearer_methods_supported: ['header'],
    };
  }

  isAudience(aud: unknown): boolean {
    return [aud].flat().some((name) => typeof name === 'string' && canonical(name) === this.audience);
  }

  /** With all that they imply. */
  scopesOf({ scope, scp }: TokenClaims): Set<string> {
    const held = new Set([...wordsOf(scope), ...wordsOf(scp)]);
    for (const broad of held) for (const narrow of this.implied.get(broad) ?? []) held.add(narrow);
    return held;
  }

  /** The value of `WWW-Authenticate`. */
  challenge({ error, scopes = this.firstScopes }: Challenge): string {
    const parameters = { error, scope: scopes.join(' '), resource_metadata: this.metadataUrl.href };
    const pairs = Object.entries(parameters).flatMap(([name, value]) =>
      value ? `${name}="${value.replace(/["\\]/g, '\\$&')}"` : [],
    );
    return `Bearer ${pairs.join(', ')}`;
  }
}
