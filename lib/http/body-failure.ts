import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';

/** Words an error of the body reader, or of the framework in front of it, for the client. */
export function bodyFailure(
  { statusCode = 400, message }: Error & { statusCode?: number },
  limit: number,
): McpError {
  const cause = statusCode === 413 ? `it is larger than the limit of ${limit} bytes.` : message;
  return new McpError(ErrorCode.invalidRequest, `The body was refused: ${cause}`, undefined, statusCode);
}
