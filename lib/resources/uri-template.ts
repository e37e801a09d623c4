import parseTemplate from 'uri-templates';
import { DeclarationError } from '../discovery/boot-report.js';

const VARIABLE = String.raw`\w[\w.]*(?:\*|:\d{1,4})?`;
const EXPRESSION = new RegExp(String.raw`\{([+#./;?&]?)(${VARIABLE}(?:,${VARIABLE})*)\}`, 'g');
/** RFC 3986, section 2. */
const NOT_IN_URI = /[^\w.~:/?#[\]@!$&'()*+,;=%-]|%(?![\dA-Fa-f]{2})/u;
const CLIMBS = /(^|[/\\])\.\.([/\\]|$)|\0/;
const ABSOLUTE = /^([/\\]|[a-z]:[/\\])/i;
/** The library cannot match `{/a}{/b}`, which expands as `{/a,b}` does. */
const SAME_OPERATOR = /(?<=\{([./;&])[^{]*)\}\{\1/g;
/** It drops the parts that `{/a,b}` has no variable for, so one more variable catches them. */
const FIXED_COUNT = /(\{[^?&;{}*][^{}*]*,[^{}*]*)\}/g;
const SURPLUS = '-';

interface Variable {
  operator: string;
  exploded: boolean;
  /** Its argument is an array, whose items are joined with commas unless it is exploded. */
  isList: boolean;
  /** In a `file:` template, it stands below a folder that the template names. */
  inFolder: boolean;
}

const isReserved = ({ operator }: Variable): boolean => operator === '+' || operator === '#';
const isNamed = ({ operator }: Variable): boolean => /[?&;]/.test(operator);
const percentEncode = (text: string): string =>
  Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');

export function assertUri(template: string): void {
  const literals = typeof template === 'string' ? template.replace(EXPRESSION, 'x') : '';
  if (!/^[a-z][a-z\d+.-]*:[^\s{}]*$/i.test(literals)) {
    throw new DeclarationError(
      `"${template}" is not a URI or an RFC 6570 template. Write it as orders://{id}.`,
    );
  }
  const stray = NOT_IN_URI.exec(literals)?.[0];
  if (stray)
    throw new DeclarationError(
      `"${template}" has a "${stray}", which no URI may. Write it as ${percentEncode(stray)}.`,
    );
}

/** Matches URIs against one RFC 6570 template. */
export class UriTemplate {
  readonly variables: readonly string[];
  /** Of two templates that match, the one with more literal characters wins, then the one without `{+…}`. */
  readonly specificity: number;
  private readonly parsed: {
    fromUri(uri: string, options: { strict: true }): Record<string, unknown> | undefined;
  };
  private readonly specs = new Map<string, Variable>();
  private readonly prefix: string;
  private readonly isFile: boolean;
  /** The characters that give a URI its structure, after the prefix. */
  private readonly delimiters: string;
  /** Finds the keys of `?a=1&b=2` and `;a=1`. */
  private readonly keys?: RegExp;

  constructor(written: string, lists: readonly string[] = []) {
    const template = written.replace(SAME_OPERATOR, ',');
    this.parsed = parseTemplate(template.replace(FIXED_COUNT, `$1,${SURPLUS}}`));
    this.prefix = template.slice(0, template.indexOf('{'));
    this.isFile = /^file:/i.test(template);
    let separators = lists.length > 0 ? ',' : '';
    for (const { 1: operator = '', 2: list = '', index } of template.matchAll(EXPRESSION)) {
      const inFolder = /^file:\/\/.*\/$/i.test(template.slice(0, index) + operator.replace('+', ''));
      for (const spec of list.split(',')) {
        const name = spec.replace(/[*:].*/, '');
        this.specs.set(name, {
          operator,
          exploded: spec.endsWith('*'),
          isList: lists.includes(name),
          inFolder,
        });
      }
      if (operator === ';') separators += ';=';
      else if (operator === '?' || operator === '&') separators += '?&=';
      else if (/[,*]/.test(list)) separators += ',';
    }
    const literals = template.replace(EXPRESSION, '');
    const starts = separators.replace(/[,=]/g, '');
    this.variables = [...this.specs.keys()];
    this.specificity = literals.length - ([...this.specs.values()].some(isReserved) ? 0.5 : 0);
    this.delimiters = `/?#${separators}${literals.slice(this.prefix.length)}`;
    this.keys = starts ? new RegExp(`(?<=[${starts}])[^${starts}=#/]*`, 'g') : undefined;
  }

  match(uri: string): Record<string, unknown> | undefined {
    if (!uri.startsWith(this.prefix)) return undefined;
    try {
      const rest = this.escape(uri.slice(this.prefix.length));
      const found = this.hasClearKeys(rest) && this.parsed.fromUri(this.prefix + rest, { strict: true });
      if (!found || SURPLUS in found) return undefined;
      const values = Object.entries(found).map(([name, value]) => [name, this.read(name, value)] as const);
      return values.every(([name, value]) => this.accepts(name, value))
        ? Object.fromEntries(values)
        : undefined;
    } catch {
      return undefined; // Broken percent-encoding.
    }
  }

  /** Clients rarely encode `@`, `=` or letters outside ASCII, so what is not a delimiter here is encoded for them. */
  private escape(rest: string): string {
    const escaped = rest.replace(/[^\w.~%-]/gu, (character) =>
      this.delimiters.includes(character) ? character : percentEncode(character),
    );
    return escaped.replace(/\?[^#]*/, (query) =>
      query.replace(/(?<==)[^&]+/g, (value) => value.replace(/[/?=]/g, percentEncode)),
    );
  }

  /** The library would merge a repeated key, or one that names a variable of the path, into a single value. */
  private hasClearKeys(rest: string): boolean {
    const seen = new Set<string>();
    return ((this.keys && rest.match(this.keys)) ?? []).map(decodeURIComponent).every((key) => {
      const variable = this.specs.get(key);
      if (!variable) return key !== '__proto__';
      const repeated = seen.has(key);
      seen.add(key);
      return (isNamed(variable) || this.delimiters.includes(`${key}=`)) && (variable.exploded || !repeated);
    });
  }

  private read(name: string, value: unknown): unknown {
    const variable = this.specs.get(name);
    if (!variable || (typeof value !== 'string' && !Array.isArray(value))) return value;
    const parts = [value].flat().map(String);
    const items = isReserved(variable) ? parts.map(decodeURIComponent) : parts;
    return variable.exploded || (variable.isList && items.length > 1) ? items : items.join(',');
  }

  /** Methods join these values to folders and URLs, whatever the scheme, so none may climb out. */
  private accepts(name: string, value: unknown): boolean {
    const variable = this.specs.get(name);
    if (!variable || (isNamed(variable) && !this.isFile)) return true;
    if (value === '') return variable.operator !== '';
    return ![value]
      .flat()
      .map(String)
      .some((part) => CLIMBS.test(part) || (variable.inFolder && ABSOLUTE.test(part)));
  }
}
