import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import type { Call } from '../execution/call/call.js';
import { McpError } from '../protocol/mcp.error.js';
import { stringParam } from '../protocol/params.js';
import { LEGACY_VERSIONS, LOG_LEVELS } from '../protocol/protocol.constants.js';
import type { Result } from '../protocol/protocol.types.js';
import { isLogLevel } from '../protocol/request-meta.js';
import { Extensions } from '../server/extensions/extensions.js';
import { Listener } from '../server/dispatch/listener.js';
import { CAPABILITIES } from '../server/dispatch/method-table.js';
import { Streams } from '../subscriptions/streams.js';
import { Preferences } from './preferences.js';
import { type Session, Sessions } from './session.js';
import { ownSession } from './session.ownership.js';
import { SessionStream } from './session.stream.js';
import { EARLY_SDK_VERSION } from './versions.js';

export type SessionMethod = (call: Call, session: Session | undefined) => Result | Promise<Result>;

/** The methods that only the 2025 revisions have. */
@Injectable()
export class SessionMethods {
  private readonly methods = new Map<string, SessionMethod>([
    ['initialize', (call) => this.initialize(call)],
    ['ping', () => ({})],
    ['logging/setLevel', (call, session) => this.setLevel(call, session)],
    ['resources/subscribe', async (call, session) => this.subscribe(call, await ownSession(session, call))],
    [
      'resources/unsubscribe',
      async (call, session) => this.unsubscribe(call, await ownSession(session, call)),
    ],
  ]);

  constructor(
    private readonly config: McpConfig,
    private readonly sessions: Sessions,
    private readonly preferences: Preferences,
    private readonly listener: Listener,
    private readonly streams: Streams,
    private readonly extensions: Extensions,
  ) {}

  get(method: string): SessionMethod | undefined {
    return this.methods.get(method);
  }

  /** The stream of list changes and resource updates: a GET over HTTP. */
  async stream(call: Call, session: Session): Promise<Result> {
    if (!call.exchange.streams) throw McpError.refusal(406, 'Add text/event-stream to the Accept header.');
    const subscription = this.streams.add(call.exchange);
    call.release = () => subscription.close();
    const mayRead = (uri: string): Promise<boolean> => this.listener.mayRead(call, uri);
    await new SessionStream(session, subscription, this.preferences, mayRead).open();
    call.heldUntil = subscription.closed;
    return {};
  }

  private initialize(call: Call): Result {
    const requested = stringParam(call.params, 'protocolVersion');
    const known = LEGACY_VERSIONS.includes(requested) || requested === EARLY_SDK_VERSION;
    const protocolVersion = known ? requested : (LEGACY_VERSIONS[0] as string);
    this.sessions.start(call, protocolVersion);
    const { advertised, legacy } = this.extensions;
    const offered = Object.entries(advertised).filter(([id]) => legacy.has(id));
    return {
      protocolVersion,
      capabilities: {
        ...CAPABILITIES,
        extensions: offered.length > 0 ? Object.fromEntries(offered) : undefined,
      },
      serverInfo: this.config.info,
      instructions: this.config.options.instructions,
    };
  }

  private async setLevel(call: Call, session: Session | undefined): Promise<Result> {
    const { level } = call.params;
    if (!isLogLevel(level)) throw McpError.invalidParams(`"level" must be one of ${LOG_LEVELS.join(', ')}.`);
    await this.preferences.update(await ownSession(session, call), () => ({ logLevel: level }));
    return {};
  }

  private async subscribe(call: Call, session: Session): Promise<Result> {
    const uri = stringParam(call.params, 'uri');
    await this.listener.assertReadable(call, uri);
    const limit = this.config.limits.subscriptions;
    let full = false;
    await this.preferences.update(session, ({ uris = [] }) => {
      const wanted = [...new Set([...uris, uri])];
      full = wanted.length > limit;
      return full ? {} : { uris: wanted };
    });
    if (full) throw McpError.invalidParams(`A session may subscribe to at most ${limit} resources.`);
    return {};
  }

  private async unsubscribe(call: Call, session: Session): Promise<Result> {
    const uri = stringParam(call.params, 'uri');
    await this.preferences.update(session, ({ uris = [] }) => ({
      uris: uris.filter((other) => other !== uri),
    }));
    return {};
  }
}
