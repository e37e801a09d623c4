import { maxHeaderSize } from 'node:http';
import type { Paramtype } from '@nestjs/common';
import { DeclarationError } from '../discovery/boot-report.js';
import type { ArgumentBinder } from '../execution/binding/argument.binder.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { JsonSchema } from '../schema/schema.types.js';
import { fillPath, invalidArguments, textOf } from './path-template.js';
import type { ProbeTarget } from './probe/probe.js';
import type { RouteAddress } from './route-address.js';

export type Places = Partial<Record<'params' | 'query' | 'body', JsonObject>>;

/** Express drops the rest without a word. */
const MAX_QUERY_VALUES = 1000;
const PROPERTIES = { param: 'params', query: 'query', body: 'body' } as const;

const texts = (value: unknown): string[] => [value ?? []].flat().map(textOf);

const isNested = ({ type, $ref, items, anyOf = [] }: JsonSchema): boolean =>
  type === 'object' || Boolean($ref) || [items ?? [], anyOf as JsonSchema[]].flat().some(isNested);

/** Spreads a tool's arguments over a route's path, query and body, and gathers them again. */
export class RouteArguments {
  /** The places of each declared argument. Validation reads it from the first. */
  private readonly places = new Map<string, Paramtype[]>();
  /** The places that a parameter takes whole, with whatever else is in them. */
  private readonly whole: Paramtype[];
  private readonly undeclared: Paramtype[];

  constructor(
    private readonly address: RouteAddress,
    private readonly binder: ArgumentBinder,
  ) {
    const { bindings, input } = binder;
    this.whole = bindings.flatMap(({ parameter, metadata }) =>
      parameter.from === 'source' ? metadata.type : [],
    );
    this.undeclared = [this.whole[0] === 'query' ? 'query' : 'body'];
    for (const [key, schema] of Object.entries(input.jsonSchema.properties ?? {})) {
      const takers = [
        ...bindings.filter((binding) => binding.slot >= 0 && binding.owns(key)),
        ...bindings.filter(
          ({ slot, parameter, metadata }) => slot < 0 && parameter.place && metadata.data === key,
        ),
      ];
      const places = takers.map(({ metadata }) => metadata.type);
      this.places.set(key, places);
      if (places.includes('param') && !address.variables.some(({ name }) => name === key))
        throw new DeclarationError(`"${key}" is not in the path ${address.path}. Correct its name.`);
      if (places.some((place) => place !== 'body') && isNested(schema)) {
        throw new DeclarationError(
          `"${key}" is an object in the URL, which guards would not see as the method does. Move it to the body.`,
        );
      }
    }
  }

  /** Throws a `ToolError` for arguments that no URL can hold. */
  spread(args: JsonObject): ProbeTarget {
    const { verb, path, headers } = this.address;
    const { query, body } = this.split(args);
    const pairs = Object.entries(query).flatMap(([key, value]) =>
      texts(value).map((text): [string, string] => [key, text]),
    );
    const url = fillPath(path, args) + (pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : '');
    if (url.length > maxHeaderSize || pairs.length > MAX_QUERY_VALUES) {
      throw invalidArguments(
        `too long for the route's URL, which holds ${maxHeaderSize} bytes and ${MAX_QUERY_VALUES} query values`,
      );
    }
    const bodiless = (verb === 'GET' || verb === 'DELETE') && Object.keys(body).length === 0;
    return { verb, path, url, headers, body: bodiless ? undefined : body };
  }

  /** The arguments as a router would have put them on the request. */
  split(args: JsonObject): Required<Places> {
    const at = (place: Paramtype, convert: (value: unknown) => unknown): JsonObject =>
      Object.fromEntries(
        Object.entries(args)
          .filter(([key]) => (this.places.get(key) ?? this.undeclared).includes(place))
          .map(([key, value]) => [key, convert(value)]),
      );
    const asText = (value: unknown): unknown => (Array.isArray(value) ? texts(value) : texts(value)[0]);
    return { params: at('param', asText), query: at('query', asText), body: at('body', (value) => value) };
  }

  /** What middleware and guards have changed on the request counts, as it would for the route. */
  gather(request: Places, args: JsonObject): JsonObject {
    const gathered = new Map<string, unknown>();
    for (const place of ['param', 'query', 'body'] as const) {
      for (const [key, value] of Object.entries(request[PROPERTIES[place]] ?? {})) {
        const home = this.places.get(key)?.[0];
        const sent = Object.hasOwn(args, key);
        if (value === undefined || (home ? home !== place : !sent && !this.whole.includes(place))) continue;
        // A URL has lost the types, so a value that is still the same text is taken as it was sent.
        const same = sent && place !== 'body' && textOf(texts(value)) === textOf(texts(args[key]));
        gathered.set(key, same ? args[key] : value);
      }
    }
    return this.binder.input.repair(Object.fromEntries(gathered));
  }
}
