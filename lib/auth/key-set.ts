import { Logger } from '@nestjs/common';
import type * as Jose from 'jose';
import { unavailable } from '../extension/index.js';
import { discoverJwksUri, fetchJson } from './issuer-documents.js';
import type { TokenTarget } from './token.verifier.js';

const TIMEOUT_MS = 5000;
const REFRESH_MS = 5 * 60_000;
/** How long a key that the issuer has withdrawn can stay in use. */
const MAX_AGE_MS = 10 * 60_000;
export const COOLDOWN_MS = 5000;

const logger = new Logger('McpAuthModule');

/** An issuer's signing keys. jose's remote set has no pause after a failure, and no limit on size. */
export class KeySet {
  private keys?: Jose.JWTVerifyGetKey;
  private loading?: Promise<void>;
  private loadedAt = -Infinity;
  private failedAt?: number;
  private missedAt = -Infinity;

  constructor(
    private readonly jose: typeof Jose,
    private readonly target: TokenTarget,
  ) {}

  /** Throws a 503 where the issuer would have to be asked, and cannot be. */
  readonly find: Jose.JWTVerifyGetKey = async (header, token) => {
    const age = Date.now() - this.loadedAt;
    if (age > MAX_AGE_MS) return (await this.reload())(header, token);
    if (age > REFRESH_MS) this.reload().catch(() => {});
    try {
      return await (this.keys as Jose.JWTVerifyGetKey)(header, token);
    } catch (error) {
      if (!(error instanceof this.jose.errors.JWKSNoMatchingKey)) throw error;
      // The key may be new. Anyone can make up a key id, so that is checked once in a while only.
      const checked = Date.now() - this.missedAt < COOLDOWN_MS && this.failedAt === undefined;
      if (checked && !this.loading) throw error;
      this.missedAt = Date.now();
      return (await this.reload())(header, token);
    }
  };

  private async reload(): Promise<Jose.JWTVerifyGetKey> {
    if (Date.now() - (this.failedAt ?? -Infinity) >= COOLDOWN_MS)
      await (this.loading ??= this.load().finally(() => (this.loading = undefined)));
    if (this.keys && this.failedAt === undefined) return this.keys;
    throw unavailable('The authorization server cannot be reached. Send the request again later.');
  }

  private async load(): Promise<void> {
    const { issuer, jwksUri } = this.target;
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const document = await fetchJson(jwksUri ?? (await discoverJwksUri(issuer, signal)), signal);
      this.keys = this.jose.createLocalJWKSet(document as unknown as Jose.JSONWebKeySet);
      this.loadedAt = Date.now();
      this.failedAt = undefined;
    } catch (error) {
      this.failedAt = Date.now();
      logger.error(`The keys of ${issuer} could not be loaded: ${JSON.stringify((error as Error).message)}`);
    }
  }
}
