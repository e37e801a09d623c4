import type { ExecutionContext, Paramtype, Type } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { ownArgMarks, type Pipe } from '../discovery/arg.decorator.js';
import type { Declaration } from '../discovery/declaration.js';
import { SchemaError } from '../schema/schema.error.js';
import type { ArgSpec, SchemaSource } from '../schema/schema.types.js';
import type { CallExecutionContext } from './call.execution-context.js';
import { isContextType } from './mcp.context.js';

/** Where one parameter of a handler gets its value. */
export type Parameter = { metatype?: Type; pipes: readonly Pipe[]; place?: Paramtype } & (
  | { from: 'source'; source: SchemaSource }
  | { from: 'arg'; arg: ArgSpec }
  | { from: 'request'; piped: boolean; data?: unknown; read(context: CallExecutionContext): unknown }
);

export interface SignatureOptions {
  /** Describes the one undecorated parameter, in place of its type. */
  input?: SchemaSource;
  /** The name of the argument that the one undecorated parameter takes, as a string. */
  scalar?: string;
  /** For a route: its `@Param`, `@Query` and `@Body` parameters then take the arguments. */
  pathVariables?: readonly string[];
}

interface RouteArg {
  index: number;
  data?: unknown;
  pipes?: Pipe[];
  factory?: (data: unknown, context: ExecutionContext) => unknown;
}

type RequestReader = (request: Record<string, Record<string, unknown>>, name?: string) => unknown;

const REQUEST_READERS: Record<string, RequestReader> = {
  [RouteParamtypes.REQUEST]: (request) => request,
  [RouteParamtypes.HEADERS]: ({ headers }, name) => (name ? headers?.[name.toLowerCase()] : headers),
  [RouteParamtypes.SESSION]: ({ session }) => session,
  [RouteParamtypes.IP]: ({ ip }) => ip,
};

const BUILT_IN_TYPES: unknown[] = [
  Object,
  String,
  Number,
  Boolean,
  Array,
  Date,
  Function,
  BigInt,
  Symbol,
  Promise,
];

const PLACES: Record<string, Paramtype> = {
  [RouteParamtypes.PARAM]: 'param',
  [RouteParamtypes.QUERY]: 'query',
  [RouteParamtypes.BODY]: 'body',
};

function fromRoute(
  place: Paramtype,
  { data, pipes = [] }: RouteArg,
  metatype?: Type,
  input?: SchemaSource,
): Parameter | string {
  if (typeof data === 'string') {
    // A query parameter that no pipe demands may be missing, as in a URL.
    const options = place === 'query' && pipes.length === 0 ? { optional: true } : {};
    return {
      from: 'arg',
      place,
      pipes,
      metatype,
      arg: { name: data, reflectedType: metatype, options, pipes },
    };
  }
  const source =
    (place === 'body' ? input : undefined) ?? (BUILT_IN_TYPES.includes(metatype) ? undefined : metatype);
  return source
    ? { from: 'source', place, pipes, metatype, source }
    : `takes the whole ${place} with no usable type. Give it a DTO class.`;
}

/** A guard may read a path variable that the method does not take. */
function untakenVariables(variables: readonly string[], parameters: readonly Parameter[]): Parameter[] {
  const inPath = parameters.filter(({ place }) => place === 'param');
  if (inPath.some(({ from }) => from === 'source')) return [];
  return variables
    .filter((name) => !inPath.some((parameter) => parameter.from === 'arg' && parameter.arg.name === name))
    .map((name) => fromRoute('param', { index: -1, data: name }, String) as Parameter);
}

/** Reads a decorator of Nest's, or one that the app made with `createParamDecorator`. */
function fromRequest(
  token: string,
  { data, pipes = [], factory }: RouteArg,
  metatype?: Type,
): Parameter | string {
  if (factory)
    return { from: 'request', piped: true, data, pipes, metatype, read: (context) => factory(data, context) };
  const paramtype = parseInt(token);
  const reader = REQUEST_READERS[paramtype];
  if (!reader)
    return `takes the route's ${RouteParamtypes[paramtype]}, which MCP has not. Use a DTO or @Arg.`;
  return {
    from: 'request',
    piped: false,
    pipes,
    read: (context) => reader(context.getRequest(), data as string),
  };
}

export function readSignature(
  declaration: Declaration,
  { input, scalar, pathVariables }: SignatureOptions,
): Parameter[] {
  const { prototype, key } = declaration;
  const types = Reflect.getOwnMetadata('design:paramtypes', prototype, key) as
    (Type | undefined)[] | undefined;
  if (!types)
    throw new SchemaError(['its parameter types are unknown. Compile with "emitDecoratorMetadata".']);
  const routeArgs = Object.entries(
    (Reflect.getOwnMetadata(ROUTE_ARGS_METADATA, prototype.constructor, key) ?? {}) as Record<
      string,
      RouteArg
    >,
  );
  const args = ownArgMarks(prototype).filter((mark) => mark.key === key);
  let described = false;

  const read = (metatype: Type | undefined, index: number): Parameter | string => {
    const arg = args.find((mark) => mark.index === index);
    if (arg) return { from: 'arg', arg: { ...arg, reflectedType: metatype }, pipes: arg.pipes, metatype };
    const routeArg = routeArgs.find(([, { index: at }]) => at === index);
    const place =
      routeArg && pathVariables && !routeArg[1].factory ? PLACES[parseInt(routeArg[0])] : undefined;
    if (routeArg && place) {
      described ||= place === 'body' && input !== undefined;
      return fromRoute(place, routeArg[1], metatype, input);
    }
    if (routeArg) return fromRequest(...routeArg, metatype);
    if (isContextType(metatype))
      return { from: 'request', piped: false, pipes: [], read: ({ call }) => new metatype(call) };
    if (!described && (input ?? scalar)) {
      described = true;
      if (input) return { from: 'source', source: input, pipes: [], metatype };
      return {
        from: 'arg',
        arg: { name: scalar as string, reflectedType: String, options: {}, pipes: [] },
        pipes: [],
      };
    }
    if (!described && metatype && !BUILT_IN_TYPES.includes(metatype)) {
      return { from: 'source', source: metatype, pipes: [], metatype };
    }
    return 'has no usable type. Give it a DTO class (imported as a value), @Arg(\'name\'), or the "input" option.';
  };

  const parameters = types.map(read);
  const problems = parameters.flatMap((item, index) =>
    typeof item === 'string' ? `parameter ${index + 1} ${item}` : [],
  );
  if (problems.length > 0) throw new SchemaError(problems);
  // An input that no parameter takes is still published and checked.
  if (input && !described) parameters.push({ from: 'source', source: input, pipes: [] });
  return [
    ...(parameters as Parameter[]),
    ...untakenVariables(pathVariables ?? [], parameters as Parameter[]),
  ];
}
