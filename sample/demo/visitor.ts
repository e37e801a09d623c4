import assert from 'node:assert/strict';
import { Client, type ElicitResult, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

/** Someone who holds a token, and reaches the shop through the official MCP client or over REST. */
export class Visitor {
  readonly mcp = new Client(
    { name: 'shop-demo', version: '1.0.0' },
    { versionNegotiation: { mode: 'auto' }, capabilities: { elicitation: { form: {} } } },
  );
  private readonly headers: Record<string, string>;
  private lastRequest?: RequestInit;

  constructor(
    private readonly url: URL,
    token: string,
  ) {
    this.headers = { Authorization: `Bearer ${token}` };
  }

  connect(): Promise<void> {
    const transport = new StreamableHTTPClientTransport(this.url, {
      requestInit: { headers: this.headers },
      fetch: (url, request) => fetch(url, (this.lastRequest = request)),
    });
    return this.mcp.connect(transport);
  }

  /** Gives these answers to the next questions, in order, and prints each exchange. */
  willAnswer(...answers: ElicitResult[]): void {
    this.mcp.setRequestHandler('elicitation/create', ({ params }) => {
      const answer = answers.shift();
      assert.ok(answer, `Unexpected question: ${params.message}`);
      console.log(`  ${params.message} > ${JSON.stringify(answer.content ?? answer.action)}`);
      return answer;
    });
  }

  /** Sends the client's last request again, as a proxy does after a timeout, and returns its structured result. */
  async resend(): Promise<unknown> {
    const response = await fetch(this.url, { ...this.lastRequest, signal: null });
    const { result } = (await response.json()) as { result?: { structuredContent?: unknown } };
    return result?.structuredContent;
  }

  /** Calls a tool that must succeed, and returns its structured result. */
  async call<Result>(name: string, args: Record<string, unknown> = {}): Promise<Result> {
    const result = await this.mcp.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name} failed: ${JSON.stringify(result.content)}`);
    return result.structuredContent as Result;
  }

  /** Calls a tool that must fail, and returns the message that a model would read. */
  async callForError(name: string, args: Record<string, unknown>): Promise<string> {
    const { isError, content } = await this.mcp.callTool({ name, arguments: args });
    assert.ok(
      isError && content[0]?.type === 'text',
      `${name} should have failed: ${JSON.stringify(content)}`,
    );
    return content[0].text;
  }

  async read(uri: string): Promise<unknown> {
    const [content] = (await this.mcp.readResource({ uri })).contents;
    assert.ok(content && 'text' in content, `${uri} has no text.`);
    return JSON.parse(content.text);
  }

  async suggestOrderIds(value: string): Promise<string[]> {
    const ref = { type: 'ref/resource', uri: 'orders://{id}' } as const;
    return (await this.mcp.complete({ ref, argument: { name: 'id', value } })).completion.values;
  }

  /** A bare request about the tool or task `name`. The client's `callTool` throws on a task in place of a result. */
  async sendWithTasks<Result>(method: string, name: string, params: object): Promise<Result> {
    const version = '2026-07-28';
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': version,
      'io.modelcontextprotocol/clientCapabilities': { extensions: { 'io.modelcontextprotocol/tasks': {} } },
    };
    const response = await fetch(this.url, {
      method: 'POST',
      headers: {
        ...this.headers,
        'Content-Type': 'application/json',
        Accept: 'application/json, text/event-stream',
        'MCP-Protocol-Version': version,
        'Mcp-Method': method,
        'Mcp-Name': name,
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } }),
    });
    const { result, error } = (await response.json()) as { result: Result; error?: { message: string } };
    if (error) throw new Error(error.message);
    return result;
  }

  rest(path: string, init?: RequestInit): Promise<Response> {
    return fetch(new URL(path, this.url), { ...init, headers: this.headers });
  }
}
