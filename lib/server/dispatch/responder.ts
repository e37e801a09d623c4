import { Injectable } from '@nestjs/common';
import { McpConfig } from '../../config/mcp.config.js';
import { Call } from '../../execution/call/call.js';
import type { Exchange } from '../../execution/call/exchange.interface.js';
import { toMcpError } from '../../execution/failures.js';
import { McpError } from '../../protocol/mcp.error.js';
import { encodeError, encodeResult } from '../../protocol/message.encoder.js';
import { ErrorCode, MetaKey, PROTOCOL_VERSION } from '../../protocol/protocol.constants.js';
import type { JsonObject, RequestId, Result, RpcRequest } from '../../protocol/protocol.types.js';
import { declaredVersion, readRequestMeta } from '../../protocol/request-meta.js';
import { Dispatcher } from './dispatcher.js';

/** A response as JSON text, and the status that it has over HTTP. */
export interface Reply {
  status: number;
  body?: string;
}

export const ACCEPTED: Reply = { status: 202 };

export function errorReply(id: RequestId | undefined, error: McpError): Reply {
  return { status: error.status, body: encodeError(id, error) };
}

/** Answers a request of the current revision: reads its `_meta`, dispatches it, and encodes the outcome. */
@Injectable()
export class Responder {
  private readonly serverMeta: JsonObject;
  private readonly plainEnding: string;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly config: McpConfig,
  ) {
    this.serverMeta = { [MetaKey.serverInfo]: config.info };
    this.plainEnding = this.ending('complete');
  }

  async respond(request: RpcRequest, exchange: Exchange): Promise<Reply> {
    let call: Call | undefined;
    try {
      const version = declaredVersion(request.params);
      if (typeof version === 'string' && version !== PROTOCOL_VERSION) throw this.unsupportedVersion(version);
      call = new Call(this.config, request, readRequestMeta(request.params), exchange);
      return { status: 200, body: this.encode(request.id, await this.dispatcher.dispatch(call)) };
    } catch (error) {
      return errorReply(request.id, toMcpError(error, call));
    }
  }

  unsupportedVersion(requested: string): McpError {
    const supported = this.config.supportedVersions;
    const message = `Unsupported protocol version. This server speaks ${supported.join(', ')}.`;
    return new McpError(ErrorCode.unsupportedVersion, message, { supported, requested });
  }

  private encode(id: RequestId, result: Result): string {
    if (result.resultType === undefined && result._meta === undefined)
      return encodeResult(id, result, this.plainEnding);
    const { resultType = 'complete', _meta, ...members } = result;
    return encodeResult(id, members, this.ending(resultType, _meta as JsonObject | undefined));
  }

  private ending(resultType: unknown, meta?: JsonObject): string {
    return JSON.stringify({ resultType, _meta: { ...meta, ...this.serverMeta } }).slice(1, -1);
  }
}
