import { messagesOf } from '../support/wire.js';

type Headers = Record<string, string | undefined>;

export const YES = { action: 'accept', content: { confirm: true } };
export const NO = { action: 'decline' };
const EVERYTHING = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };

let lastId = 0;

/** A bare 2025-era client. */
export class OldClient {
  constructor(
    readonly url: string,
    readonly headers: Headers = {},
  ) {}

  with(headers: Headers) {
    return new OldClient(this.url, { ...this.headers, ...headers });
  }

  as(token: string) {
    return this.with({ authorization: token });
  }

  at({ url }: { url: string }) {
    return new OldClient(url, this.headers);
  }

  async initialize(protocolVersion = '2025-11-25', capabilities: object = EVERYTHING) {
    const { headers, result } = await this.send('initialize', { protocolVersion, capabilities });
    return this.with({
      'mcp-session-id': headers.get('mcp-session-id')!,
      'mcp-protocol-version': result.protocolVersion,
    });
  }

  fetch(message?: object, signal?: AbortSignal) {
    const all: Headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...this.headers,
    };
    return fetch(this.url, {
      method: message ? 'POST' : 'GET',
      signal,
      headers: Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined),
      body: message && JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
  }

  /** A request, or with no method the GET stream. Resolves when the headers arrive. */
  async open(method?: string, params?: object) {
    const id = ++lastId;
    const controller = new AbortController();
    const response = await this.fetch(method ? { id, method, params } : undefined, controller.signal);
    const messages = messagesOf(response);
    return {
      id,
      status: response.status,
      next: async () => (await messages.next()).value,
      leave: () => controller.abort(),
      async rest() {
        const earlier = [];
        for await (const message of messages) earlier.push(message);
        const { result, error } = earlier.pop() ?? {};
        const { status, headers } = response;
        return { status, headers, result, error, earlier, text: result?.content?.[0]?.text };
      },
    };
  }

  async send(method: string, params?: object) {
    return (await this.open(method, params)).rest();
  }

  call(name: string, args?: object) {
    return this.send('tools/call', { name, arguments: args });
  }

  /** Calls a tool, and waits for its first message. */
  async begin(name: string, args?: object) {
    const call = await this.open('tools/call', { name, arguments: args });
    return { ...call, first: await call.next() };
  }

  async answer({ id }: { id: unknown }, result: unknown = YES) {
    return (await this.fetch({ id, result })).status;
  }

  async cancel({ id }: { id: unknown }) {
    return (await this.fetch({ method: 'notifications/cancelled', params: { requestId: id } })).status;
  }
}
