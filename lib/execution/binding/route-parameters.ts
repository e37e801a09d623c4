import { DefaultValuePipe, type Paramtype, type Type } from '@nestjs/common';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import type { ArgMark } from '../../discovery/arg.decorator.js';
import type { Method } from '../../discovery/declaration.js';
import { annotationsOf } from '../../schema/dto/annotations.js';
import type { ArgOptions, JsonSchema, SchemaSource } from '../../schema/schema.types.js';
import { isDtoType, type Parameter, type RouteArg } from './parameter.js';

export interface PathVariable {
  name: string;
  optional: boolean;
  /** A wildcard, which takes a list of segments. */
  repeated: boolean;
}

/** What `@ApiParam` and `@ApiQuery` record. */
interface ApiParameter {
  [option: string]: unknown;
  schema?: JsonSchema;
}

const PLACES: Record<string, Paramtype> = {
  [RouteParamtypes.PARAM]: 'param',
  [RouteParamtypes.QUERY]: 'query',
  [RouteParamtypes.BODY]: 'body',
};

const API_TYPES = new Map<unknown, unknown>([
  ['string', String],
  ['number', Number],
  ['integer', Number],
  ['boolean', Boolean],
]);

const asScalar = (type: unknown): unknown => [String, Number, Boolean].find((scalar) => scalar === type);

/** A parameter that takes its part of the request as the route would, while something else describes it. */
function echo({ place, metatype, pipes, schema }: Omit<Parameter, 'from'>, name?: string): Parameter {
  const key = place === 'param' ? 'params' : (place as string);
  return {
    from: 'request',
    piped: true,
    place,
    metatype,
    pipes,
    schema,
    data: name,
    read: (context) => {
      const values = context.getRequest<Record<string, Record<string, unknown> | undefined>>()[key];
      return name === undefined ? values : values?.[name];
    },
  };
}

/** A name that a route takes twice, as in its path and in its body, is one argument. */
export function shareNames(parameters: Parameter[], described: readonly string[]): Parameter[] {
  const names = new Set(described);
  return parameters.map((parameter) => {
    if (parameter.from !== 'arg' || !parameter.place) return parameter;
    if (names.has(parameter.arg.name)) return echo(parameter, parameter.arg.name);
    names.add(parameter.arg.name);
    return parameter;
  });
}

/** A URL holds text, whatever a pipe makes of it. Nest's own parsing pipes say more, and come first. */
function typeInUrl({ metatype, pipes }: Omit<Parameter, 'from'>, api: ApiParameter = {}): unknown {
  const stated = api.type ?? api.schema?.type;
  const declared = API_TYPES.get(stated) ?? asScalar(stated);
  if (api.isArray) return [declared ?? String];
  const scalar = asScalar(metatype);
  if (pipes.some((pipe) => !(pipe instanceof DefaultValuePipe))) return declared ?? scalar ?? String;
  if (metatype === Array) return [String];
  if (metatype && metatype !== Object) return metatype;
  return declared ?? (pipes.length > 0 ? undefined : String);
}

/** Reads the `@Param`, `@Query` and `@Body` parameters of a route that is a tool. */
export class RouteParameters {
  private readonly api: ApiParameter[];

  constructor(
    method: Method,
    private readonly variables: readonly PathVariable[],
    private readonly input?: SchemaSource,
  ) {
    this.api = (Reflect.getMetadata('swagger/apiParameters', method) ?? []) as ApiParameter[];
  }

  /** Undefined for a decorator of another kind, and a string for a problem. */
  read(token: string, routeArg: RouteArg, metatype?: Type, mark?: ArgMark): Parameter | string | undefined {
    const { data: name, pipes = [], schema, factory } = routeArg;
    const paramtype: RouteParamtypes = parseInt(token);
    if (factory) return undefined;
    if (paramtype === RouteParamtypes.SESSION)
      return "takes the route's SESSION, whose cookie would not reach the client. Put @Tool on a service method.";
    const place = PLACES[paramtype];
    if (!place) return undefined;
    if (mark && mark.name !== name) return `has @Arg('${mark.name}') under another name. Use the route's.`;
    const common = { place, metatype, schema, pipes: [...pipes, ...(mark?.pipes ?? [])] };
    return typeof name === 'string' ? this.named(name, common, mark?.options) : this.whole(common);
  }

  /** The path has to be filled in, and a guard may read a variable that the method does not take. */
  untaken(parameters: readonly Parameter[]): Parameter[] {
    const taken = parameters.flatMap((item) =>
      item.from === 'arg' && item.place === 'param' ? item.arg.name : [],
    );
    return this.variables
      .filter(({ name }) => !taken.includes(name))
      .map(({ name }) => this.named(name, { place: 'param', pipes: [] }));
  }

  private whole(common: Omit<Parameter, 'from'>): Parameter | string {
    const { place, metatype, schema } = common;
    const own = (schema as SchemaSource | undefined) ?? (isDtoType(metatype) ? metatype : undefined);
    const input = place === 'body' ? this.input : undefined;
    if (own && input && own !== input)
      return 'has rules of its own, which the "input" option would switch off. Remove the option.';
    const source = own ?? input;
    // Validation applies the schema, and a pipe must not apply it again.
    if (source) return { ...common, from: 'source', source, schema: undefined };
    return place === 'param'
      ? echo(common)
      : `takes the whole ${place} with no usable type. Give it a DTO class.`;
  }

  private named(name: string, common: Omit<Parameter, 'from'>, stated?: ArgOptions): Parameter {
    const { place, metatype, pipes } = common;
    const where = place === 'param' ? 'path' : place;
    const api = this.api.find((item) => item.name === name && item.in === where);
    const variable = place === 'param' ? this.variables.find((item) => item.name === name) : undefined;
    const options = annotationsOf(undefined, api) as ArgOptions;
    if (api?.schema?.enum ?? api?.schema?.items?.enum) options.type = api.schema;
    // A query parameter that nothing demands may be missing, as in a URL.
    if (place === 'query' && (api ? api.required === false : pipes.length === 0)) options.optional = true;
    Object.assign(options, stated, variable && { optional: variable.optional });
    const reflectedType = variable?.repeated
      ? [String]
      : place === 'body'
        ? metatype
        : typeInUrl(common, api);
    return { ...common, from: 'arg', arg: { name, reflectedType, options, pipes } };
  }
}
