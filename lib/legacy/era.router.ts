import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { isRecord } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode, MetaKey, PROTOCOL_VERSION } from '../protocol/protocol.constants.js';
import type { RpcMessage, RpcRequest } from '../protocol/protocol.types.js';
import { declaredVersion } from '../protocol/request-meta.js';
import { ACCEPTED, type Reply, Responder } from '../server/dispatch/responder.js';
import { LegacyResponder } from './legacy.responder.js';
import { EARLY_SDK_VERSION, headerVersion, OLDEST_VERSION } from './versions.js';

/** A request that is current in any way is judged as one, so that it cannot slip past that revision's checks. */
function looksCurrent({ method, params }: RpcRequest): boolean {
  return (
    declaredVersion(params) !== undefined ||
    method === 'server/discover' ||
    (isRecord(params._meta) && MetaKey.clientCapabilities in params._meta)
  );
}

/** The one door for every transport: sends each message to the responder of its era. Throws `McpError`. */
@Injectable()
export class EraRouter {
  constructor(
    private readonly config: McpConfig,
    private readonly current: Responder,
    private readonly legacy: LegacyResponder,
  ) {}

  get servesLegacy(): boolean {
    return this.config.supportedVersions.length > 1;
  }

  route(message: RpcMessage, exchange: Exchange): Reply | Promise<Reply> {
    const version = headerVersion(exchange);
    if (message.kind !== 'request') {
      if (this.servesLegacy && version !== PROTOCOL_VERSION) {
        this.assertServed(version ?? OLDEST_VERSION);
        return this.legacy.accept(message, exchange);
      }
      if (message.kind === 'notification') return ACCEPTED;
      throw new McpError(
        ErrorCode.invalidRequest,
        `MCP ${PROTOCOL_VERSION} has no JSON-RPC responses from the client.`,
      );
    }
    if (looksCurrent(message)) return this.current.respond(message, exchange);
    if (message.method !== 'initialize') {
      // Only a server of the 2025 revisions may take silence for the oldest of them.
      const unnamed = version === undefined && !this.servesLegacy;
      if (unnamed && exchange.transport === 'http') {
        const problem = `Header mismatch: MCP-Protocol-Version is missing. This server speaks ${PROTOCOL_VERSION}.`;
        throw new McpError(ErrorCode.headerMismatch, problem);
      }
      if (unnamed || version === PROTOCOL_VERSION) return this.current.respond(message, exchange);
      this.assertServed(version ?? OLDEST_VERSION);
    } else if (!this.servesLegacy) {
      const { protocolVersion } = message.params;
      throw this.current.unsupportedVersion(
        typeof protocolVersion === 'string' ? protocolVersion : OLDEST_VERSION,
      );
    }
    return this.legacy.respond(message, exchange);
  }

  /** A 2025-era session's stream of notifications. */
  stream(exchange: Exchange): Promise<void> {
    this.assertServed(headerVersion(exchange) ?? OLDEST_VERSION);
    return this.legacy.stream(exchange);
  }

  private assertServed(version: string): void {
    if (this.servesLegacy && version === EARLY_SDK_VERSION) return;
    if (!this.config.supportedVersions.includes(version)) throw this.current.unsupportedVersion(version);
  }
}
