import type { OnModuleInit } from '@nestjs/common';
import type * as Jose from 'jose';
import { LRUCache } from 'lru-cache';
import { digest, importPeer } from '../extension/index.js';
import { McpError } from '../index.js';
import { KeySet } from './key-set.js';
import { CLOCK_TOLERANCE_S, type TokenClaims, type TokenTarget, TokenVerifier } from './token.verifier.js';

/** With a symmetric one, whoever can check a token could also make one. */
const ALGORITHMS = ['RS', 'PS', 'ES']
  .flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`))
  .concat('EdDSA', 'Ed25519');
const REMEMBER_MS = 60_000;

/** Checks a JWT's signature against the issuer's published keys. */
export class JwtVerifier extends TokenVerifier implements OnModuleInit {
  private jose!: typeof Jose;
  private readonly keySets = new Map<TokenTarget, KeySet>();
  /** By a hash, so that no token is kept. As JSON, so that no request sees what a guard added for another. */
  private readonly verified = new LRUCache<string, string>({
    max: 10_000,
    maxSize: 16_000_000,
    sizeCalculation: ({ length }) => length,
  });

  async onModuleInit(): Promise<void> {
    this.jose = await importPeer('jose', 'McpAuthModule', () => import('jose'));
  }

  async verify(token: string, target: TokenTarget): Promise<TokenClaims | undefined> {
    const key = digest(target.resource, token);
    const known = this.verified.get(key);
    if (known) return JSON.parse(known) as TokenClaims;
    const claims = await this.check(token, target);
    const ttl = Math.floor(Math.min(REMEMBER_MS, (claims?.exp ?? 0) * 1000 - Date.now()));
    if (ttl > 0) this.verified.set(key, JSON.stringify(claims), { ttl });
    return claims;
  }

  private async check(token: string, target: TokenTarget): Promise<TokenClaims | undefined> {
    const keys = this.keySets.get(target) ?? new KeySet(this.jose, target);
    this.keySets.set(target, keys);
    const options = {
      issuer: target.issuer,
      algorithms: ALGORITHMS,
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_S,
    };
    try {
      const { payload } = await this.jose
        .jwtVerify(token, keys.find, options)
        .catch(async (error: unknown) => {
          // A token without a key id fits several keys during a rotation, and jose leaves trying them to its caller.
          if (!(error instanceof this.jose.errors.JWKSMultipleMatchingKeys)) throw error;
          const candidates: Jose.CryptoKey[] = [];
          for await (const key of error) candidates.push(key);
          return Promise.any(candidates.map((key) => this.jose.jwtVerify(token, key, options)));
        });
      return payload;
    } catch (error) {
      if (error instanceof McpError) throw error;
      return undefined;
    }
  }
}
