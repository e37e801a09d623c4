import { Conversation } from '../elicitation/conversation/conversation.js';
import { ElicitContext } from '../elicitation/elicit.context.js';
import { consentIn } from '../elicitation/questions/questions.js';
import type { Call } from '../execution/call/call.js';
import type { Gate } from '../execution/handler.js';
import type { ToolOptions } from './tool.decorator.js';
import { ToolError } from './tool.error.js';

const KEY = 'confirm';

/** A "no" stands even if, by the time it arrives, the question is no longer needed. */
function wasRefused(call: Call): boolean {
  if (call.params.requestState === undefined) return false;
  return consentIn(Conversation.of(call)?.host.transcript.answers.get(KEY)?.response) === false;
}

/** What the method will get, less the fields that the app has added: those may be secret, or differ in every round. */
function shownArgs(call: Call): unknown {
  return call.entry?.handler.binder.split(call)[0];
}

/** Asks the user between validation and the method. */
export function confirmationGate(name: string, { confirm, title }: ToolOptions): Gate | undefined {
  if (confirm === undefined || confirm === false) return undefined;
  return async (call: Call, parameters: unknown[]) => {
    const message: unknown =
      typeof confirm === 'function'
        ? await confirm(...parameters)
        : confirm === true
          ? `Run ${title ?? name} with ${JSON.stringify(shownArgs(call))}?`
          : confirm;
    // Anything else is a slip, such as a missing `return`, and must not pass for "no need to ask".
    if (message !== false && (typeof message !== 'string' || !message))
      throw new Error('"confirm" must give a message, or false to skip the question.');
    const allowed =
      message === false ? !wasRefused(call) : await new ElicitContext(call).confirm(KEY, message);
    if (!allowed) throw new ToolError('The user did not confirm, so nothing was done.');
  };
}
