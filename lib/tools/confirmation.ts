import type { Call } from '../execution/call.js';
import { ElicitContext } from '../elicitation/elicit.context.js';
import type { Gate } from '../execution/handler.js';
import type { ToolOptions } from './tool.decorator.js';
import { ToolError } from './tool.error.js';

/** Asks the user between validation and the method. */
export function confirmationGate(name: string, { confirm, title }: ToolOptions): Gate | undefined {
  if (!confirm) return undefined;
  return async (call: Call, parameters: unknown[]) => {
    const message: unknown =
      typeof confirm === 'function'
        ? await confirm(...(parameters as never[]))
        : confirm === true
          ? `Run ${title ?? name} with ${JSON.stringify(call.args)}?`
          : confirm;
    if (message === false) return;
    // Anything else is a slip, such as a missing `return`, and must not pass for "no need to ask".
    if (typeof message !== 'string' || !message)
      throw new Error('"confirm" must give a message, or false to skip the question.');
    if (!(await new ElicitContext(call).confirm('confirm', message))) {
      throw new ToolError('The user did not confirm, so nothing was done.');
    }
  };
}
