import parseTemplate from 'uri-templates';
import { DeclarationError } from '../discovery/boot-report.js';

const VARIABLE = String.raw`\w[\w.]*(?:\*|:\d{1,4})?`;
const EXPRESSION = new RegExp(String.raw`\{[+#./;?&]?${VARIABLE}(?:,${VARIABLE})*\}`, 'g');

export function assertUri(template: string): void {
  const literals = typeof template === 'string' ? template.replace(EXPRESSION, 'x') : '';
  if (!/^[a-z][a-z\d+.-]*:[^\s{}]*$/i.test(literals)) {
    throw new DeclarationError(
      `"${template}" is not a URI or an RFC 6570 template. Write it as orders://{id}.`,
    );
  }
}

/** Matches URIs against one RFC 6570 template. */
export class UriTemplate {
  readonly variables: readonly string[];
  /** The number of literal characters: of two templates that match, the one with more wins. */
  readonly specificity: number;
  private readonly parsed: {
    fromUri(uri: string, options: { strict: true }): Record<string, unknown> | undefined;
  };
  private readonly prefix: string;
  private readonly undecoded: readonly string[];

  constructor(private readonly template: string) {
    const parsed = parseTemplate(template);
    this.parsed = parsed;
    this.variables = parsed.varNames;
    this.specificity = template.replace(EXPRESSION, '').length;
    this.prefix = template.slice(0, template.indexOf('{'));
    this.undecoded = (template.match(/\{[+#][^}]*\}/g) ?? []).flatMap(
      (expression) => parseTemplate(expression).varNames,
    );
  }

  match(uri: string): Record<string, unknown> | undefined {
    if (!uri.startsWith(this.prefix)) return undefined;
    try {
      const found = this.parsed.fromUri(this.escape(uri), { strict: true });
      const values =
        found && Object.entries(found).map(([name, value]) => [name, this.normalize(name, value)] as const);
      return values?.some(([, value]) => this.isUnsafe(value))
        ? undefined
        : values && Object.fromEntries(values);
    } catch {
      return undefined; // Broken percent-encoding.
    }
  }

  /** Clients rarely encode `@`, `:` or letters outside ASCII, so what is not a delimiter here is encoded for them. */
  private escape(uri: string): string {
    const literals = this.template.slice(this.prefix.length);
    const rest = uri
      .slice(this.prefix.length)
      .replace(/[^\w.~%/?#&=;,-]/gu, (character) =>
        literals.replace(EXPRESSION, '').includes(character)
          ? character
          : Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&'),
      );
    return this.prefix + rest;
  }

  private normalize(name: string, value: unknown): unknown {
    const decode = (text: string): string =>
      this.undecoded.includes(name) ? decodeURIComponent(text) : text;
    if (!Array.isArray(value)) return typeof value === 'string' ? decode(value) : value;
    const items = (value as string[]).map(decode);
    return this.template.includes(`${name}*`) ? items : items.join(',');
  }

  /** A file's path may not climb out of its folder. */
  private isUnsafe(value: unknown): boolean {
    return (
      this.prefix.startsWith('file:') &&
      [value].flat().some((part) => /(^|[/\\])\.\.([/\\]|$)|\0/.test(String(part)))
    );
  }
}
