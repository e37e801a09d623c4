import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { FORMAT_PREFIX } from './newer-format.js';

const SALT_LENGTH = 36;
const TAG_BYTES = 16;
// Each message has a key of its own, so the IV can be fixed and a secret never wears out.
const IV = Buffer.alloc(12);

const messageKey = (key: Buffer, salt: string): Buffer => createHmac('sha256', key).update(salt).digest();

/**
 * Authenticated encryption (AES-256-GCM) for what leaves the process: `v1.<salt><ciphertext and tag>`.
 * `context` is authenticated but not stored, so a text opens only for the purpose that it was sealed for.
 */
@Injectable()
export class Sealer {
  private readonly keys: readonly Buffer[];

  constructor({ options: { secret, name } }: McpConfig) {
    const secrets = [secret ?? randomBytes(32).toString('hex')].flat();
    this.keys = secrets.map((text) =>
      Buffer.from(hkdfSync('sha256', String(text), String(name), 'nest-mcp-kit seal v1', 32)),
    );
  }

  seal(value: unknown, context: string): string {
    const salt = randomUUID();
    const cipher = createCipheriv('aes-256-gcm', messageKey(this.keys[0] as Buffer, salt), IV).setAAD(
      Buffer.from(context),
    );
    const sealed = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]);
    return FORMAT_PREFIX + salt + sealed.toString('base64url');
  }

  /** Undefined if the text was altered, or sealed for another context or with another secret. */
  open<T>(text: string, context: string): T | undefined {
    const salt = text.slice(FORMAT_PREFIX.length, FORMAT_PREFIX.length + SALT_LENGTH);
    const sealed = Buffer.from(text.slice(FORMAT_PREFIX.length + SALT_LENGTH), 'base64url');
    // Node decodes several spellings of one base64url text alike.
    if (sealed.length <= TAG_BYTES || FORMAT_PREFIX + salt + sealed.toString('base64url') !== text)
      return undefined;
    for (const key of this.keys) {
      const decipher = createDecipheriv('aes-256-gcm', messageKey(key, salt), IV, {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(context)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const plain = decipher.update(sealed.subarray(0, -TAG_BYTES));
      try {
        decipher.final();
      } catch {
        continue;
      }
      return JSON.parse(plain.toString()) as T;
    }
    return undefined;
  }
}
