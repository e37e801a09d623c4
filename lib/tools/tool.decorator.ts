import { markMethod } from '../discovery/declaration.js';
import type { Described, ToolAnnotations } from '../protocol/content.types.js';
import type { OutputSource, SchemaSource } from '../schema/schema.types.js';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- A decorator's options cannot see the method's types.
type ConfirmMessage = (...parameters: any[]) => string | false | Promise<string | false>;

export interface ToolOptions extends Described {
  /** Default: the method's DTO and `@Arg` parameters. */
  input?: SchemaSource;
  /** Published as the output schema. Fields that it does not declare are left out of the result. */
  output?: OutputSource;
  annotations?: ToolAnnotations;
  /**
   * Asks the user before the method runs. A function gets the method's parameters, and gives the question,
   * or false where none is needed. `true` shows the tool's name and arguments.
   */
  confirm?: boolean | string | ConfirmMessage;
  /** The argument that identifies a request: the same caller, tool and key run once, and repeats get the same result. */
  idempotencyKey?: string;
}

/** Serves a method as a tool. By default `OrdersService.search` is named `orders_search`. */
export function Tool(options: ToolOptions = {}): MethodDecorator {
  return markMethod('Tool', options);
}
