import { ToolError } from '../tools/tool.error.js';

/** For a failure after which sending the request again could repeat an effect. */
export function outcomeUnknown(subject: string): ToolError {
  return new ToolError(
    `Outcome unknown: the server was interrupted during ${subject}, which may or may not have taken effect. Check before you try again.`,
  );
}
