import type { Type } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { ownArgMarks } from '../../discovery/arg.decorator.js';
import type { Declaration } from '../../discovery/declaration.js';
import { SchemaError } from '../../schema/schema.error.js';
import type { SchemaSource } from '../../schema/schema.types.js';
import { isContextType } from '../call/mcp.context.js';
import { isDtoType, type Parameter, type RouteArg } from './parameter.js';
import { type PathVariable, RouteParameters } from './route-parameters.js';

export interface SignatureOptions {
  /** Describes the one undecorated parameter, in place of its type. */
  input?: SchemaSource;
  /** The name of the argument that the one undecorated parameter takes, as a string. */
  scalar?: string;
  /** For a route: its `@Param`, `@Query` and `@Body` parameters then take the arguments. */
  pathVariables?: readonly PathVariable[];
}

type RequestReader = (request: Record<string, Record<string, unknown>>, name?: string) => unknown;

const REQUEST_READERS: Record<string, RequestReader> = {
  [RouteParamtypes.REQUEST]: (request) => request,
  [RouteParamtypes.HEADERS]: ({ headers }, name) => (name ? headers?.[name.toLowerCase()] : headers),
  [RouteParamtypes.SESSION]: ({ session }) => session,
  [RouteParamtypes.IP]: ({ ip }) => ip,
};

/** Reads a decorator of Nest's, or one that the app made with `createParamDecorator`. */
function fromRequest(
  token: string,
  { data, pipes = [], schema, factory }: RouteArg,
  metatype?: Type,
): Parameter | string {
  if (factory)
    return {
      from: 'request',
      piped: true,
      data,
      pipes,
      schema,
      metatype,
      read: (context) => factory(data, context),
    };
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
  const route = pathVariables && new RouteParameters(declaration.method, pathVariables, input);
  let described = false;

  const read = (metatype: Type | undefined, index: number): Parameter | string => {
    const arg = args.find((mark) => mark.index === index);
    const routeArg = routeArgs.find(([, { index: at }]) => at === index);
    const routed = routeArg && route?.read(...routeArg, metatype, arg);
    if (routed) {
      described ||= typeof routed !== 'string' && routed.from === 'source' && routed.source === input;
      return routed;
    }
    if (arg) return { from: 'arg', arg: { ...arg, reflectedType: metatype }, pipes: arg.pipes, metatype };
    // Ahead of decorators, since Nest stores the @Ctx() of its microservices as it does @Headers().
    if (isContextType(metatype))
      return { from: 'request', piped: false, pipes: [], read: ({ call }) => new metatype(call) };
    if (routeArg) return fromRequest(...routeArg, metatype);
    if (!described && (input ?? scalar)) {
      described = true;
      if (input) return { from: 'source', source: input, pipes: [], metatype };
      return {
        from: 'arg',
        arg: { name: scalar as string, reflectedType: String, options: {}, pipes: [] },
        pipes: [],
      };
    }
    if (!isDtoType(metatype))
      return 'has no usable type. Give it a DTO class (imported as a value), @Arg(\'name\'), or the "input" option.';
    // In `refund(dto: RefundDto, user: User)`, the caller would say who the user is.
    if (described || route) {
      const mark = route ? '@Body() or @Query()' : "@Arg('name')";
      return `would let the client supply a ${metatype.name}. Mark it ${mark} if that is meant. Take the caller from McpContext or a parameter decorator.`;
    }
    described = true;
    return { from: 'source', source: metatype, pipes: [], metatype };
  };

  const parameters = types.map(read);
  const problems = parameters.flatMap((item, index) =>
    typeof item === 'string' ? `parameter ${index + 1} ${item}` : [],
  );
  if (problems.length > 0) throw new SchemaError(problems);
  // An input that no parameter takes is still published and checked.
  if (input && !described) parameters.push({ from: 'source', source: input, pipes: [] });
  return [...(parameters as Parameter[]), ...(route?.untaken(parameters as Parameter[]) ?? [])];
}
