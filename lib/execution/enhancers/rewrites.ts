import { isDeepStrictEqual } from 'node:util';
import { BadRequestException } from '@nestjs/common';
import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import type { InputSchema } from '../../schema/schema.types.js';
import type { Call } from '../call/call.js';
import { isInEndpointQuery } from '../call/endpoint-query.js';
import { asText } from './mirror-arguments.js';

const PLACES = ['body', 'query', 'params'] as const;
type Place = (typeof PLACES)[number];
type Places = Partial<Record<Place, JsonObject>>;

const refusal = (name: string, problem: string): Error =>
  new BadRequestException(`The argument "${name}" ${problem}.`);

/** A `Date` or an `ObjectId` as a client would have sent it. */
const jsonOf = (value: unknown): unknown =>
  (value as { toJSON?: () => unknown } | undefined)?.toJSON?.() ?? value;

/**
 * An enhancer that forces `query.tenantId`, resolves `params.id` or deletes `body.isAdmin` means that for the method.
 * The three places are made to agree after each one: a later enhancer that trimmed a stale copy would bring it back.
 */
export class Rewrites {
  private readonly places: Places;
  private holders!: Places;
  private seen!: Required<Places>;

  private constructor(
    private readonly call: Call,
    private readonly input: InputSchema,
  ) {
    this.places = call.request as Places;
    this.remember();
  }

  static watch(call: Call): Rewrites | undefined {
    const input = call.entry?.handler.binder.input;
    return input?.jsonSchema.properties && !call.gatherArgs ? new Rewrites(call, input) : undefined;
  }

  adopt(): void {
    const { body, query, params } = this.places;
    const { seen, holders } = this;
    let changed = query !== holders.query || params !== holders.params;
    for (const name in this.input.jsonSchema.properties) {
      if (
        body?.[name] === seen.body[name] &&
        query?.[name] === seen.query[name] &&
        params?.[name] === seen.params[name]
      )
        continue;
      this.reconcile(name);
      changed = true;
    }
    if (changed) this.remember();
  }

  private remember(): void {
    const { body, query, params } = this.places;
    this.holders = { query, params };
    this.seen = { body: { ...body }, query: { ...query }, params: { ...params } };
  }

  private reconcile(name: string): void {
    const { places, seen } = this;
    const old = this.asArgument(name, seen.body[name]);
    const rewrites = new Map<Place, unknown>();
    for (const place of PLACES) {
      const now = places[place]?.[name];
      if (now === seen[place][name]) continue;
      if (place !== 'body') {
        // A new object may be a filtered copy, or be made from the URL and know nothing of the arguments.
        if (now === undefined && places[place] !== this.holders[place])
          throw refusal(name, `is not in the ${place} that the app has set`);
        if (this.standsFor(name, now)) continue;
      }
      const value = this.asArgument(name, now);
      if (!isDeepStrictEqual(value, old)) rewrites.set(place, value);
    }
    const [value, ...others] = rewrites.size > 0 ? rewrites.values() : [old];
    if (others.some((other) => !isDeepStrictEqual(other, value)))
      throw refusal(name, `was given different values in the ${[...rewrites.keys()].join(' and the ')}`);
    const isFromCopy = rewrites.size > 0 && !rewrites.has('body');
    if (isFromCopy && isInEndpointQuery(this.call, name))
      throw refusal(name, "is in the endpoint's URL. Send it among the arguments only");

    const body = places.body ?? {};
    // Text in the body may have been merged in from a copy.
    if (isFromCopy || typeof body[name] === 'string') put(body, name, value);
    for (const place of ['query', 'params'] as const) {
      const copy = places[place] ?? {};
      // An object is shared, so that a change inside it shows in every place.
      const isStale = typeof value === 'object' || (rewrites.size > 0 && !rewrites.has(place));
      if (isStale && !this.isEntity(name, copy[name])) put(copy, name, asText(body[name]));
    }
  }

  private asArgument(name: string, value: unknown): unknown {
    const json = jsonOf(value);
    return this.input.repair({ [name]: this.typeOf(name) === 'string' ? asText(json) : json })[name];
  }

  /** The value is the argument in another form, such as the number that a parser of queries makes of `"01234"`. */
  private standsFor(name: string, value: unknown): boolean {
    const old = this.seen.body[name];
    return (
      this.isEntity(name, value) || (typeof old === 'string' && /^[\d.]+$/.test(old) && Number(old) === value)
    );
  }

  /** An object in place of an id is an entity that a guard has loaded, which is no argument. */
  private isEntity(name: string, value: unknown): boolean {
    const type = this.typeOf(name);
    const isId =
      typeof this.seen.body[name] === 'string' ||
      type === 'string' ||
      type === 'integer' ||
      type === 'number';
    return isId && isRecord(jsonOf(value));
  }

  private typeOf(name: string): unknown {
    return this.input.jsonSchema.properties?.[name]?.type;
  }
}

function put(holder: JsonObject, name: string, value: unknown): void {
  if (value === undefined) delete holder[name];
  else holder[name] = value;
}
