import { DeclarationError } from '../discovery/boot-report.js';
import { RawJson } from '../protocol/json.js';
import { cached } from '../schema/values.js';
import type { Entry } from './entry.interface.js';

/** The entries of one list, in the order of their keys, so that every instance lists them alike. */
export class Section<E extends Entry = Entry> {
  private readonly entries = new Map<string, E>();
  private readonly texts = new WeakMap<Entry, string>();
  private ordered?: readonly E[];
  private serialized?: RawJson;

  /** `name` is the list's property in a result. */
  constructor(readonly name: string) {}

  get size(): number {
    return this.entries.size;
  }

  get sorted(): readonly E[] {
    return (this.ordered ??= [...this.entries.values()].sort((a, b) => (a.key < b.key ? -1 : 1)));
  }

  get json(): RawJson {
    return (this.serialized ??= new RawJson(JSON.stringify(this.sorted.map(({ definition }) => definition))));
  }

  /** Some of the entries, each serialised only once. */
  jsonOf(entries: readonly Entry[]): RawJson {
    if (entries.length === this.size) return this.json;
    // `join` would copy the texts once more before they are sent.
    let items = '';
    for (const entry of entries)
      items += (items && ',') + cached(this.texts, entry, () => JSON.stringify(entry.definition));
    return new RawJson(`[${items}]`);
  }

  get(key: string): E | undefined {
    return this.entries.get(key);
  }

  delete(entry: Entry): boolean {
    if (this.entries.get(entry.key) !== entry) return false;
    this.ordered = this.serialized = undefined;
    return this.entries.delete(entry.key);
  }

  add(entry: E): E {
    const taken = this.entries.get(entry.key);
    if (taken) {
      const [first, second] = [taken.handler.declaration, entry.handler.declaration];
      throw new DeclarationError(
        first.type === second.type && first.provider !== second.provider
          ? `${first.type.name} is provided more than once. Provide it in one module, and export it to the others.`
          : `"${entry.key}" is already taken by ${first.label}. Change one of them.`,
      );
    }
    this.entries.set(entry.key, entry);
    this.ordered = this.serialized = undefined;
    return entry;
  }
}
