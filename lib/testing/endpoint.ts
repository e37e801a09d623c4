import type { IncomingHttpHeaders, IncomingMessage, Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { Rounds } from '../elicitation/rounds/rounds.js';
import { httpPathOf } from '../extension/http.js';
import { valueAt } from '../http/param-headers.guard.js';
import { quote } from '../protocol/json.js';
import type { JsonObject, RequestId, Result } from '../protocol/protocol.types.js';
import type { McpServer } from '../server/mcp.server.js';
import { postOverLoopback } from './loopback.js';
import { type Failure, McpTestError } from './mcp-test.error.js';
import { RoundTap } from './round-tap.js';
import { TaskReplay } from './task-replay.js';

export interface Message {
  jsonrpc?: string;
  id?: RequestId;
  method?: string;
  params?: JsonObject;
  result?: Result;
  error?: Failure;
}

export interface Sender {
  headers: Record<string, string>;
  user?: unknown;
}

export interface Reply {
  result: Result;
  headers: IncomingHttpHeaders;
}

/** Gets what the server sends ahead of its response. */
export type OnMessage = (message: Message) => void | Promise<void>;

const headerValue = (value: string): string =>
  /^(?!=\?base64\?)[!-~]+$/.test(value) ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;

async function readStream(response: IncomingMessage, onMessage?: OnMessage): Promise<Message> {
  let rest = '';
  let last: Message = { error: { message: 'The stream ended with no response.' } };
  for await (const chunk of response as AsyncIterable<string>) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() as string;
    for (const line of lines.filter((line) => line.startsWith('data: '))) {
      const message = JSON.parse(line.slice('data: '.length)) as Message;
      if (message.method) await onMessage?.(message);
      else last = message;
    }
  }
  return last;
}

async function readBody(response: IncomingMessage): Promise<Message> {
  const body = await text(response);
  if (response.statusCode === 202) return { result: {} };
  const isJson = body && response.headers['content-type']?.includes('json');
  const message = isJson ? (JSON.parse(body) as Message | null) : undefined;
  // Anything else is the app's middleware, answering in its own format.
  return message?.jsonrpc ? message : { error: { message: body } };
}

/** One server of the app under test, as its HTTP clients reach it. */
export class Endpoint {
  private roundTap?: RoundTap;
  private tasks?: TaskReplay;

  constructor(
    private readonly http: Server,
    private readonly server: McpServer,
  ) {}

  get tap(): RoundTap {
    return (this.roundTap ??= new RoundTap(this.server.moduleRef.get(Rounds)));
  }

  get taskReplay(): TaskReplay {
    return (this.tasks ??= new TaskReplay(this.server.background));
  }

  /** Throws `McpTestError` unless the message gets a result or is accepted. */
  post(message: Message, { headers, user }: Sender, onMessage?: OnMessage): Promise<Reply> {
    const post = {
      path: encodeURI(httpPathOf(this.server)),
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      },
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      user,
    };
    return postOverLoopback(this.http, post, async (response) => {
      const streams = response.headers['content-type']?.startsWith('text/event-stream');
      const { result = {}, error } = await (streams ? readStream(response, onMessage) : readBody(response));
      if (!error) return { result, headers: response.headers };
      const { method = 'An answer', params = {} } = message;
      const name = this.nameOf(method, params);
      const subject = name === undefined ? method : `${method} ${quote(name)}`;
      throw new McpTestError(subject, error, response.statusCode, response.headers);
    });
  }

  /** The headers that repeat the body. Those of a tool come from the catalog, since a list request would spend a rate limit. */
  mirroredHeaders(method: string, params: JsonObject): Record<string, string> {
    const headers: Record<string, string> = { 'mcp-method': method };
    const name = this.nameOf(method, params);
    if (name === undefined) return headers;
    headers['mcp-name'] = headerValue(name);
    const tool = method === 'tools/call' ? this.server.catalog.tools.section.get(name) : undefined;
    for (const { header, path } of tool?.headerParams ?? []) {
      const value = valueAt(params.arguments, path) as string | number | boolean | null | undefined;
      if (value !== undefined && value !== null) headers[`mcp-param-${header}`] = headerValue(String(value));
    }
    return headers;
  }

  private nameOf(method: string, params: JsonObject): string | undefined {
    const nameParam = this.server.methods.get(method)?.nameParam;
    const name = nameParam && params[nameParam];
    return typeof name === 'string' ? name : undefined;
  }
}
