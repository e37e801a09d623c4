export const VERSION = '2026-07-28';

export interface SendOptions {
  /** `undefined` removes a header. */
  headers?: Record<string, string | undefined>;
  capabilities?: object;
  meta?: object;
  signal?: AbortSignal;
}

/** Yields the JSON-RPC messages of a response, whether it is JSON or a stream. */
export async function* messagesOf(response: Response): AsyncGenerator<any> {
  if (!response.headers.get('content-type')?.includes('text/event-stream')) {
    const text = await response.text();
    if (text) yield JSON.parse(text);
    return;
  }
  let buffer = '';
  for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
    const lines = (buffer + chunk).split('\n');
    buffer = lines.pop()!;
    for (const line of lines) if (line.startsWith('data: ')) yield JSON.parse(line.slice(6));
  }
}

/** A bare client, for tests that look at statuses, headers and exact messages. */
export class Wire {
  private nextId = 1;

  constructor(
    readonly url: string,
    private readonly defaults: SendOptions = {},
  ) {}

  with(options: SendOptions) {
    return new Wire(this.url, this.merge(options));
  }

  /** Resolves when the headers arrive. */
  open(method: string, params: Record<string, any> = {}, options: SendOptions = {}) {
    const { headers, capabilities = {}, meta, signal } = this.merge(options);
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': VERSION,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      ...meta,
    };
    const name = params.name ?? params.uri ?? params.taskId;
    const plain = typeof name !== 'string' || /^[!-~]*$/.test(name);
    const all = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': VERSION,
      'mcp-method': method,
      'mcp-name': plain ? name : `=?base64?${Buffer.from(name).toString('base64')}?=`,
      ...headers,
    };
    return fetch(this.url, {
      method: 'POST',
      signal,
      headers: Object.entries(all).filter(([, value]) => value !== undefined),
      body: JSON.stringify({ jsonrpc: '2.0', id: this.nextId++, method, params: { _meta, ...params } }),
    });
  }

  async send(method: string, params?: Record<string, any>, options?: SendOptions) {
    const response = await this.open(method, params, options);
    const messages = [];
    for await (const message of messagesOf(response)) messages.push(message);
    const { result, error } = messages.pop() ?? {};
    const text: string | undefined = result?.content?.[0]?.text;
    return {
      status: response.status,
      headers: response.headers,
      result,
      error,
      text,
      notifications: messages,
    };
  }

  call(name: string, args?: unknown, options?: SendOptions) {
    return this.send('tools/call', { name, arguments: args }, options);
  }

  private merge(options: SendOptions): SendOptions {
    return { ...this.defaults, ...options, headers: { ...this.defaults.headers, ...options.headers } };
  }
}
