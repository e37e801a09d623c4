import { Inject, Injectable } from '@nestjs/common';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { ClientCapabilities, Implementation, LogLevel } from '../../protocol/protocol.types.js';
import { CallScope, type CallSource } from './call-scope.js';
import type { Call } from './call.js';

const CONTEXT = Symbol.for('nest-mcp-kit:context');

type ContextClass = new (source: CallSource) => McpContext;

export function isContextType(type: unknown): type is ContextClass {
  return typeof type === 'function' && CONTEXT in type;
}

/**
 * The current MCP request. Take it as a handler's parameter or inject it into any provider.
 * Outside an MCP request its values are undefined and its methods do nothing.
 */
@Injectable()
export class McpContext {
  /** @internal */
  static readonly [CONTEXT] = true;

  constructor(@Inject(CallScope) protected readonly source: CallSource) {}

  /** False when the code was called some other way, such as from a REST route. */
  get active(): boolean {
    return this.source.current() !== undefined;
  }

  /** For extensions: the request as their hooks see it. */
  get call(): Call | undefined {
    return this.source.current();
  }

  /** The caller's id, as the `principal` option gives it. */
  get principal(): string | undefined {
    return this.source.current()?.principal;
  }

  /** `request.user`, as the app's guards left it. */
  get user(): unknown {
    return this.request?.user;
  }

  get request(): HostRequest | undefined {
    return this.source.current()?.request;
  }

  /** As the client reports it: for display, not for decisions. */
  get clientInfo(): Implementation | undefined {
    return this.source.current()?.meta.clientInfo;
  }

  get clientCapabilities(): ClientCapabilities | undefined {
    return this.source.current()?.meta.clientCapabilities;
  }

  /** Aborts when the client cancels. */
  get signal(): AbortSignal {
    return (this.source.current() ?? new AbortController()).signal;
  }

  /** Sent if the client asked for progress and the value has grown. */
  progress(progress: number, total?: number, message?: string): void {
    this.source.current()?.progress(progress, total, message);
  }

  /** Sent to the client if it asked for this level. */
  log(level: LogLevel, data: unknown, logger?: string): void {
    this.source.current()?.log(level, data, logger);
  }
}
