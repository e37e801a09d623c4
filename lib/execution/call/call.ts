import type { AsyncResource } from 'node:async_hooks';
import type { ContextId } from '@nestjs/core';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { McpConfig } from '../../config/mcp.config.js';
import { defaultPrincipal, idText } from '../../config/principal.js';
import { RawJson } from '../../protocol/json.js';
import { encodeNotification } from '../../protocol/message.encoder.js';
import { LOG_LEVELS } from '../../protocol/protocol.constants.js';
import type {
  JsonObject,
  LogLevel,
  RequestId,
  RequestMeta,
  RpcRequest,
} from '../../protocol/protocol.types.js';
import { stringify } from '../../schema/serialization/serialize.js';
import type { CallNotes } from './call-notes.js';
import type { Entry, Passage } from '../entry.interface.js';
import type { Reruns } from '../reruns.js';
import type { Exchange } from './exchange.interface.js';

/** One request in flight. Whatever a plain call does not need is made on first use. */
export class Call {
  readonly id: RequestId;
  readonly method: string;
  readonly params: JsonObject;
  /** What guards see. For a tool that is a route, it becomes the request for that route. */
  request: HostRequest;
  /** @internal Set where the arguments are not all in the request's body. */
  gatherArgs?: () => JsonObject;
  /** @internal The route's middleware has said who the caller is, which it will not do for a poll or an answer. */
  namedByRoute?: boolean;
  /** What the request's access token says, whatever guards and middleware have made of `request.user` since. */
  claims?: JsonObject;
  /** The result has to pass the route's middleware within this request, so it cannot be left to a task. */
  inline?: boolean;
  /** For a tool that is a route: what work that outlives the request keeps for `entrance.revisit`. */
  passage?: () => Passage;
  /** The tool, resource or prompt that the request names. */
  entry?: Entry;
  /** The entry's arguments as they were sent, after repairs. */
  args: JsonObject = {};
  /** @internal */
  contextId?: ContextId;
  /** @internal The async context that the guards left. */
  guardScope?: AsyncResource;
  /** The latest call of the handler's method. An interceptor may hide its failure, or call it again. */
  attempt?: { run: number; succeeded: boolean };
  /** @internal Set once an interceptor has started the method again. */
  reruns?: Reruns;
  /** Keeps the method from being entered. */
  barred = false;
  ended = false;
  /** The response waits for this, outside the interceptors, whose time-outs are not meant for a stream. */
  heldUntil?: Promise<void>;
  /** @internal Frees what holds the response, if the request fails after all. */
  release?: () => void;
  /** The server made this request itself, for the caller of another. */
  derived?: true;
  notes?: CallNotes;
  /** The trace context of the server's span, as `_meta` entries. Work that outlives the request stores it. */
  traceContext?: Record<string, string>;
  /** For features and extensions to keep their own things in. */
  readonly locals: Record<symbol, unknown> = {};
  /** @internal Where the arguments hold a number that parsing has changed. */
  readonly rounded?: PropertyKey[];
  private readonly source?: string;
  private abortController?: AbortController;
  private lastProgress = -Infinity;

  constructor(
    readonly server: McpConfig,
    message: Omit<RpcRequest, 'kind'>,
    readonly meta: RequestMeta,
    readonly exchange: Exchange,
  ) {
    this.id = message.id;
    this.method = message.method;
    this.params = message.params;
    this.source = message.source;
    this.rounded = message.rounded;
    this.request = exchange.request;
  }

  get principal(): string | undefined {
    return (
      this.exchange.principal ?? idText((this.server.options.principal ?? defaultPrincipal)(this.request))
    );
  }

  /** The arguments as they are now: guards and interceptors may change them on the request. */
  get currentArgs(): JsonObject {
    return this.gatherArgs?.() ?? (this.request.body as JsonObject);
  }

  /** Whether the handler's method has been called. */
  get entered(): boolean {
    return this.attempt !== undefined;
  }

  get signal(): AbortSignal {
    if (!this.abortController) {
      const controller = (this.abortController = new AbortController());
      this.exchange.onCancel(() => controller.abort());
    }
    return this.abortController.signal;
  }

  /** A request that the server makes for the same caller. It sends the client nothing, and cannot ask. */
  derive(method: string, params: JsonObject): Call {
    const { protocolVersion, clientInfo } = this.meta;
    const call = new Call(
      this.server,
      { id: this.id, method, params },
      { protocolVersion, clientInfo, clientCapabilities: {} },
      this.exchange,
    );
    call.derived = true;
    return call;
  }

  /** A copy of the params as they were sent, whatever enhancers and the handler have done to them since. */
  pristineParams(): JsonObject {
    return this.source ? (JSON.parse(this.source) as RpcRequest).params : structuredClone(this.params);
  }

  /** A call is the source of the contexts that its handler takes as parameters. */
  current(): Call {
    return this;
  }

  progress(progress: number, total?: number, message?: string): void {
    // JSON would write NaN and Infinity as null.
    if (!Number.isFinite(progress)) return;
    if (!Number.isFinite(total)) total = undefined;
    if (this.exchange.onProgress) return this.exchange.onProgress(progress, total, message);
    const { progressToken } = this.meta;
    if (progressToken === undefined || !(progress > this.lastProgress)) return;
    this.lastProgress = progress;
    this.notify('notifications/progress', { progressToken, progress, total, message });
  }

  log(level: LogLevel, data: unknown, logger?: string): void {
    const { logLevel } = this.meta;
    if (logLevel === undefined || LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(logLevel)) return;
    this.notify('notifications/message', { level, logger, data: new RawJson(stringify(data) ?? 'null') });
  }

  private notify(method: string, params: JsonObject): void {
    // A subscription opens with its acknowledgement, and carries only what its filter names.
    if (this.method === 'subscriptions/listen') return;
    if (!this.ended && this.exchange.streams) this.exchange.send(encodeNotification(method, params));
  }
}
