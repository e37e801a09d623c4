import { types } from 'node:util';
import type { HostRequest } from '../config/mcp-options.interface.js';
import { hasTransformRules } from '../elicitation/steps/decorated-classes.js';
import type { JsonObject } from '../protocol/protocol.types.js';

const CREDENTIAL_NAME =
  /token(?!_?(count|limit|version|type))|secret(?!ar)|passw|authorization|(api|access|private).?key|credential|cookie|jwt|bearer|signature|session.?(id|key)/i;
// Other cookies often hold the id of the user or tenant, which must stay.
const SESSION_COOKIE = /^[^=]*(token|sess|sid|auth|jwt)[^=]*=/i;
// Each branch starts at the head of a segment, so that a client's text cannot make the search quadratic.
const JWT = /(?<![\w-])eyJ[\w-]+\.[\w-]+\.|\.eyJ[\w-]+\./;
/** A shorter one could be part of an innocent value. */
const MIN_CREDENTIAL_LENGTH = 16;
const MAX_OBJECTS = 10_000;
const MAX_LABEL_LENGTH = 256;
const REDACTED = '[redacted]';

const isSecretField = (key: unknown, value: unknown): boolean =>
  CREDENTIAL_NAME.test(String(key)) && /string|object/.test(typeof value);

function credentialsIn(name: string, value: string): string[] {
  if (name !== 'cookie') return CREDENTIAL_NAME.test(name) ? value.split(/[\s=]+/) : [];
  const cookies = value.split(';').filter((cookie) => SESSION_COOKIE.test(cookie));
  return cookies.map((cookie) => cookie.replace(SESSION_COOKIE, ''));
}

/** The getters of its classes, which a plain copy would lose without a word. */
function gettersOf(value: object): string[] {
  const prototype = Reflect.getPrototypeOf(value);
  if (!prototype || !Reflect.getPrototypeOf(prototype)) return [];
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  return [...members.flatMap(([name, member]) => ('get' in member ? name : [])), ...gettersOf(prototype)];
}

/** Copies what an app knows about a request, less what is named like a credential or holds one of the request's. */
export class CredentialFilter {
  private readonly credentials: string[];
  private objects = 0;

  constructor({ headers }: HostRequest) {
    this.credentials = Object.entries(headers)
      .flatMap(([name, values]) =>
        [values ?? []].flat().flatMap((value) => credentialsIn(name, String(value))),
      )
      .filter(({ length }) => length >= MIN_CREDENTIAL_LENGTH);
  }

  isCredential(text: string): boolean {
    return JWT.test(text) || this.credentials.some((credential) => text.includes(credential));
  }

  /** A client's text, fit to name something in a record. */
  label(text: string): string {
    if (this.isCredential(text.slice(0, 32 * MAX_LABEL_LENGTH))) return REDACTED;
    return text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH)}…` : text;
  }

  /** JSON text of arguments or a result, with a mark in place of each credential. */
  redact(value: unknown): string {
    return JSON.stringify(value, (key, item: unknown) => {
      if (isSecretField(key, item)) return REDACTED;
      return typeof item === 'string' ? this.redactText(item) : item;
    });
  }

  /** The same of a request's `params`. Answers and state are no arguments. */
  redactArguments(params: JsonObject): string {
    const { _meta, requestState, inputResponses, name, arguments: args, ...others } = params;
    return this.redact(args ?? others);
  }

  copy(value: unknown, parents: readonly unknown[] = []): unknown {
    if (typeof value === 'string') return this.isCredential(value) ? undefined : value;
    if (typeof value === 'function' || typeof value === 'symbol' || parents.includes(value)) return undefined;
    if (typeof value !== 'object' || !value || types.isDate(value) || types.isUint8Array(value)) return value;
    if (++this.objects > MAX_OBJECTS)
      throw new Error(
        "The request's user, tenant or context is too large to store with a task. Keep ids in it.",
      );
    const inner = (item: unknown): unknown => this.copy(item, [...parents, value]);
    const fields = <Key>(entries: [Key, unknown][]): [Key, unknown][] =>
      entries.filter(([key, item]) => !isSecretField(key, item)).map(([key, item]) => [key, inner(item)]);

    if (Array.isArray(value)) return value.map(inner);
    if (types.isSet(value)) return new Set([...value].map(inner));
    if (types.isMap(value)) return new Map(fields([...value]));
    if (hasTransformRules(value))
      return Object.setPrototypeOf(
        Object.fromEntries(fields(Object.entries(value))),
        Reflect.getPrototypeOf(value),
      );
    const { toJSON } = value as { toJSON?: unknown };
    if (typeof toJSON === 'function') return inner(toJSON.call(value));
    const keys = [...Object.keys(value), ...gettersOf(value)];
    return Object.fromEntries(fields(keys.map((key) => [key, Reflect.get(value, key)])));
  }

  /** A result repeats its data as JSON in a text block. */
  private redactText(text: string): string {
    try {
      if (/^\s*[[{]/.test(text)) return this.redact(JSON.parse(text));
    } catch {
      // It only looked like JSON.
    }
    return this.isCredential(text) ? REDACTED : text;
  }
}
