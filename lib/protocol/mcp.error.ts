import { brand } from './brand.js';
import { ErrorCode } from './protocol.constants.js';
import type { ClientCapabilities } from './protocol.types.js';

const STATUS_BY_CODE: Record<number, number> = {
  [ErrorCode.parseError]: 400,
  [ErrorCode.invalidRequest]: 400,
  [ErrorCode.methodNotFound]: 404,
  [ErrorCode.headerMismatch]: 400,
  [ErrorCode.missingCapability]: 400,
  [ErrorCode.unsupportedVersion]: 400,
};

/** A JSON-RPC error. Its message and data go to the client. */
export class McpError extends Error {
  override readonly name = 'McpError';

  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
    /** The HTTP status of the response. */
    readonly status: number = STATUS_BY_CODE[code] ?? 200,
  ) {
    super(message);
  }

  static invalidParams(message: string, data?: unknown): McpError {
    return new McpError(ErrorCode.invalidParams, message, data);
  }

  static missingCapability(requiredCapabilities: ClientCapabilities): McpError {
    const message = `This request needs a client that declares ${JSON.stringify(requiredCapabilities)}.`;
    return new McpError(ErrorCode.missingCapability, message, { requiredCapabilities });
  }

  /** A refusal for which MCP defines no code: the HTTP status serves as one. */
  static refusal(status: number, message: string): McpError {
    return new McpError(status, message, undefined, status);
  }

  toJSON(): { code: number; message: string; data?: unknown } {
    return { code: this.code, message: this.message, data: this.data };
  }
}

brand(McpError, 'McpError');
