import { DeclarationError } from '../discovery/boot-report.js';
import type { ArgumentBinder } from '../execution/argument.binder.js';
import { isRecord } from '../protocol/json.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { JsonSchema } from '../schema/schema.types.js';
import { ToolError } from '../tools/tool.error.js';
import type { ProbeTarget } from './probe.js';
import type { RouteAddress } from './route-address.js';

type Places = Partial<Record<'params' | 'query' | 'body', JsonObject>>;

const texts = (value: unknown): string[] =>
  [value ?? []].flat().map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));

const isNested = (schema: JsonSchema): boolean =>
  /"(object|\$ref)"/.test(
    JSON.stringify([schema.type, schema.items?.type, schema.$ref && '$ref', schema.anyOf]),
  );

/** Spreads a tool's arguments over a route's path, query and body, and gathers them again. */
export class RouteArguments {
  private readonly queryKeys: string[];

  constructor(
    private readonly address: RouteAddress,
    private readonly binder: ArgumentBinder,
  ) {
    const fields = Object.entries(binder.input.jsonSchema.properties ?? {});
    const placeOf = (key: string): string | undefined =>
      binder.bindings.find((binding) => binding.slot >= 0 && binding.owns(key))?.metadata.type;
    this.queryKeys = fields.map(([key]) => key).filter((key) => placeOf(key) === 'query');
    for (const [key, schema] of fields) {
      if (placeOf(key) === 'param' && !address.variables.includes(key))
        throw new DeclarationError(`"${key}" is not in the path ${address.path}. Correct its name.`);
      if (placeOf(key) !== 'body' && isNested(schema)) {
        throw new DeclarationError(
          `"${key}" is an object in the URL, which guards would not see as the method does. Move it to the body.`,
        );
      }
    }
  }

  /** Throws a `ToolError` if the path cannot be filled in. */
  spread(args: JsonObject): ProbeTarget {
    const { verb, path, variables } = this.address;
    const url = path.replace(/:(\w+)/g, (_match, name: string) => {
      const [text = ''] = typeof args[name] === 'object' ? [] : texts(args[name]);
      if (/^\.{0,2}$|\p{Surrogate}/u.test(text))
        throw new ToolError(
          `Invalid arguments:\n${name}: must be a string or a number, and not empty, "." or ".."`,
        );
      return encodeURIComponent(text);
    });
    const query = new URLSearchParams(
      this.queryKeys.flatMap((key) => texts(args[key]).map((text): [string, string] => [key, text])),
    );
    const body = Object.entries(args).filter(
      ([key]) => !variables.includes(key) && !this.queryKeys.includes(key),
    );
    return {
      verb,
      path,
      url: query.size > 0 ? `${url}?${query.toString()}` : url,
      body: verb === 'GET' && body.length === 0 ? undefined : Object.fromEntries(body),
    };
  }

  /** What middleware and guards have changed on the request counts, as it would for the route. */
  gather({ params = {}, query = {}, body }: Places, args: JsonObject, sent: ProbeTarget): JsonObject {
    const inUrl = [
      ...this.address.variables.map((key) => [key, params[key]] as const),
      ...this.queryKeys.map((key) => [key, query[key]] as const),
    ];
    const current = inUrl
      .map(
        ([key, value]) =>
          [
            key,
            JSON.stringify(texts(value)) === JSON.stringify(texts(args[key])) ? args[key] : value,
          ] as const,
      )
      .filter(([, value]) => value !== undefined);
    return this.binder.input.repair({
      ...(isRecord(body) ? body : (sent.body as JsonObject)),
      ...Object.fromEntries(current),
    });
  }
}
