import { canonicalJson } from '../../protocol/json.js';
import { cached, type Fields, isPlain } from '../values.js';

/** Gives equal JSON values the same text. It remembers each list, so nested lists are not read again at each level. */
export class Identities {
  private readonly ofList = new Map<unknown[], string>();
  private readonly shortNames = new Map<string, string>();

  of(value: unknown): string {
    if (typeof value === 'string') return JSON.stringify(value);
    if (typeof value !== 'object' || value === null) return String(value);
    if (Array.isArray(value)) {
      return cached(this.ofList, value, () => {
        const text = value.map((item) => this.of(item)).join();
        return cached(this.shortNames, text, () => `#${this.shortNames.size}`);
      });
    }
    if (!isPlain(value)) return canonicalJson(value);
    const members = Object.keys(value)
      .sort()
      .map((key) => `${JSON.stringify(key)}:${this.of((value as Fields)[key])}`);
    return `{${members.join()}}`;
  }
}
