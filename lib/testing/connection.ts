import { randomUUID } from 'node:crypto';
import type { InputRequest } from '../elicitation/conversation/transcript.js';
import { SESSION_HEADER } from '../legacy/session.js';
import { MetaKey, PROTOCOL_VERSION } from '../protocol/protocol.constants.js';
import type { ClientCapabilities, JsonObject, Result } from '../protocol/protocol.types.js';
import type { Endpoint, OnMessage, Sender } from './endpoint.js';
import { replayRound, type SendRound } from './replay.js';
import type { AroundRound } from './round-tap.js';
import type { Script } from './script.js';
import type { McpTestClientOptions } from './test-client.types.js';

const VERSION_HEADER = 'mcp-protocol-version';
const CLIENT_INFO = { name: 'nest-mcp-kit/testing', version: '1.0.0' };
const EVERYTHING: ClientCapabilities = {
  elicitation: { form: {}, url: {} },
  sampling: { context: {}, tools: {} },
  roots: {},
  extensions: { 'io.modelcontextprotocol/tasks': {} },
};

const withMeta = (params: JsonObject, meta: JsonObject): JsonObject => ({
  ...params,
  _meta: { ...meta, ...(params._meta as JsonObject | undefined) },
});

/** One caller's requests, in the form that their protocol revision gives them. */
export class Connection {
  private readonly version: string;
  private readonly capabilities: ClientCapabilities;
  private session?: Sender;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly options: McpTestClientOptions,
  ) {
    this.version = options.protocolVersion ?? PROTOCOL_VERSION;
    this.capabilities = options.capabilities ?? EVERYTHING;
  }

  /** One request. In a 2025 revision that includes its questions. */
  async send(method: string, params: JsonObject, script: Script, replay = false): Promise<Result> {
    if (this.version !== PROTOCOL_VERSION) {
      if (replay) throw new Error(`"replay" needs MCP ${PROTOCOL_VERSION}: a 2025 client sends no rounds.`);
      return this.sendInSession(method, params, script);
    }
    const sender = this.sender({
      [VERSION_HEADER]: this.version,
      ...this.endpoint.mirroredHeaders(method, params),
    });
    const send: SendRound = async (id, onMessage) => {
      const meta = {
        [MetaKey.protocolVersion]: this.version,
        [MetaKey.clientInfo]: CLIENT_INFO,
        [MetaKey.clientCapabilities]: this.capabilities,
        [MetaKey.logLevel]: 'debug',
        progressToken: id,
      };
      return (await this.endpoint.post({ id, method, params: withMeta(params, meta) }, sender, onMessage))
        .result;
    };
    const note: OnMessage = (message) => script.note(message);
    return replay ? replayRound(this.endpoint, send, note) : send(randomUUID(), note);
  }

  private async sendInSession(method: string, params: JsonObject, script: Script): Promise<Result> {
    const { endpoint } = this;
    const session = (this.session ??= await this.initialize());
    // These revisions have no keys on the wire, but the questions arrive in the order of their round.
    const keys: string[] = [];
    const noteKeys: AroundRound = async (run, ...round) => {
      const result = await run(...round);
      keys.push(...Object.keys(result.inputRequests ?? {}));
      return result;
    };
    const onMessage: OnMessage = async (message) => {
      if (message.id === undefined) return script.note(message);
      const result = await script.answer(keys.shift() as string, message as InputRequest);
      await endpoint.post({ id: message.id, result }, session);
    };
    const id = randomUUID();
    const request = { id, method, params: withMeta(params, { progressToken: id }) };
    return (await endpoint.tap.during(id, noteKeys, () => endpoint.post(request, session, onMessage))).result;
  }

  private async initialize(): Promise<Sender> {
    const { endpoint, version: protocolVersion, capabilities } = this;
    const params = { protocolVersion, capabilities, clientInfo: CLIENT_INFO };
    const { result, headers } = await endpoint.post({ id: 1, method: 'initialize', params }, this.sender({}));
    if (result.protocolVersion !== protocolVersion)
      throw new Error(`The server does not speak MCP ${protocolVersion}. Choose another "protocolVersion".`);
    const session = this.sender({
      [VERSION_HEADER]: protocolVersion,
      [SESSION_HEADER]: headers[SESSION_HEADER] as string,
    });
    await endpoint.post({ method: 'notifications/initialized' }, session);
    await endpoint.post({ id: 2, method: 'logging/setLevel', params: { level: 'debug' } }, session);
    return session;
  }

  private sender(protocolHeaders: Record<string, string>): Sender {
    return { user: this.options.user, headers: { ...protocolHeaders, ...this.options.headers } };
  }
}
