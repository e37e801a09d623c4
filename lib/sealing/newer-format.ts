import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';

/** Of sealed texts and task ids, which start with `v1.`. It goes up whenever what any of them holds changes its meaning. */
const VERSION = 1;
export const FORMAT_PREFIX = `v${VERSION}.`;

const tryAnotherInstance = (message: string): Error =>
  new McpError(ErrorCode.internalError, message, undefined, 503);

/** While releases are mixed, a newer one's text must pass neither for a forgery nor for nothing. */
export function refuseNewerFormat(text: string, subject: string, toError = tryAnotherInstance): void {
  const version = Number(/^v(\d{1,4})\./.exec(text)?.[1]);
  if (version > VERSION) {
    throw toError(
      `${subject} has format ${version}, which needs a newer nest-mcp-kit than this instance has. Nothing was run. Send the same request again later.`,
    );
  }
}
