import { markMethod } from '../discovery/declaration.js';
import type { Described } from '../protocol/content.types.js';
import type { SchemaSource } from '../schema/schema.types.js';

export interface PromptOptions extends Described {
  /** Default: the method's DTO and `@Arg` parameters. */
  input?: SchemaSource;
}

/** Serves a method as a prompt. It returns a string, messages, or `{ description, messages }`. */
export function Prompt(options: PromptOptions = {}): MethodDecorator {
  return markMethod('Prompt', options);
}
