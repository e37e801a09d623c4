import { unavailable } from '../protocol/unavailable.js';

/** Of sealed texts and task ids, which start with `v1.`. It goes up whenever what any of them holds changes its meaning. */
const VERSION = 1;
export const FORMAT_PREFIX = `v${VERSION}.`;

/** While releases are mixed, a newer one's text must pass neither for a forgery nor for nothing. */
export function refuseNewerFormat(
  text: string,
  subject: string,
  toError: (message: string) => Error = unavailable,
): void {
  const version = Number(/^v(\d{1,4})\./.exec(text)?.[1]);
  if (version > VERSION) {
    throw toError(
      `${subject} has format ${version}, which needs a newer nest-mcp-kit than this instance has. Nothing was run. Send the same request again later.`,
    );
  }
}
