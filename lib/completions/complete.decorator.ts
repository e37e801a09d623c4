import { markMethod } from '../discovery/declaration.js';

export type CompleteOptions = { argument: string } & (
  { prompt: string; resource?: undefined } | { resource: string; prompt?: undefined }
);

/**
 * Suggests values for one argument of a prompt or resource template, whose guards apply here too.
 * The method takes the text typed so far, and may take the other arguments with `@Arg`.
 */
export function Complete(options: CompleteOptions): MethodDecorator {
  return markMethod('Complete', options);
}
