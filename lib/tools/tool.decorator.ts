import { markMethod } from '../discovery/declaration.js';
import type { Described, ToolAnnotations } from '../protocol/content.types.js';
import type { OutputSource, SchemaSource } from '../schema/schema.types.js';

export interface ToolOptions extends Described {
  /** Default: the method's DTO and `@Arg` parameters. */
  input?: SchemaSource;
  /** Published as the output schema. Fields that it does not declare are left out of the result. */
  output?: OutputSource;
  annotations?: ToolAnnotations;
}

/** Serves a method as a tool. By default `OrdersService.search` is named `orders_search`. */
export function Tool(options: ToolOptions = {}): MethodDecorator {
  return markMethod('Tool', options);
}
