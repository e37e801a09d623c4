import type { ExecutionContext, Paramtype, Type } from '@nestjs/common';
import type { Pipe } from '../../discovery/arg.decorator.js';
import type { ArgSpec, SchemaSource } from '../../schema/schema.types.js';
import type { CallExecutionContext } from '../enhancers/call.execution-context.js';

/** Where one parameter of a handler gets its value. */
export type Parameter = {
  metatype?: Type;
  pipes: readonly Pipe[];
  /** The part of a route's request that holds it. */
  place?: Paramtype;
  /** For the app's pipes to check it against. */
  schema?: unknown;
} & (
  | { from: 'source'; source: SchemaSource }
  | { from: 'arg'; arg: ArgSpec }
  | { from: 'request'; piped: boolean; data?: unknown; read(context: CallExecutionContext): unknown }
);

/** What one of Nest's parameter decorators records. */
export interface RouteArg {
  index: number;
  data?: unknown;
  pipes?: Pipe[];
  schema?: SchemaSource;
  factory?: (data: unknown, context: ExecutionContext) => unknown;
}

const BUILT_INS: unknown[] = [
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

export const isDtoType = (type: Type | undefined): type is Type => Boolean(type) && !BUILT_INS.includes(type);
