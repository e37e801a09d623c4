import { quote } from '../protocol/json.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import { Connection } from './connection.js';
import type { Endpoint } from './endpoint.js';
import { Script } from './script.js';
import type {
  McpTestCallOptions,
  McpTestClientOptions,
  TestCatalog,
  TestPromptResult,
  TestResourceResult,
  TestToolResult,
} from './test-client.types.js';
import { McpTestTask, toToolResult } from './test-task.js';

const inLowerCase = (headers: Record<string, string> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** Calls the app as an MCP client does. It holds nothing open, so there is nothing to close but the app. */
export class McpTestClient {
  private readonly connection: Connection;

  constructor(
    private readonly endpointOf: (server?: string) => Endpoint,
    private readonly options: McpTestClientOptions,
  ) {
    this.connection = new Connection(endpointOf(options.server), options);
  }

  /** Another client of the same app. Headers and answers are added to this one's. */
  with(options: McpTestClientOptions): McpTestClient {
    return new McpTestClient(this.endpointOf, {
      ...this.options,
      ...options,
      headers: { ...inLowerCase(this.options.headers), ...inLowerCase(options.headers) },
      answers: { ...this.options.answers, ...options.answers },
    });
  }

  /** Answers the tool's questions and awaits its task. A tool's own error is a result, with `isError`. */
  async callTool<T = unknown>(
    name: string,
    args?: object,
    options?: McpTestCallOptions,
  ): Promise<TestToolResult<T>> {
    const { result, script } = await this.converse('tools/call', { name, arguments: args }, options);
    return result.resultType === 'task'
      ? new McpTestTask<T>(result.taskId as string, this.connection, script).result()
      : toToolResult(result, script.received);
  }

  /** Resolves as soon as the task exists. */
  async startTask<T = unknown>(
    name: string,
    args?: object,
    options?: McpTestCallOptions,
  ): Promise<McpTestTask<T>> {
    const { result, script } = await this.converse('tools/call', { name, arguments: args }, options);
    if (result.resultType === 'task')
      return new McpTestTask(result.taskId as string, this.connection, script);
    throw new Error(
      `${quote(name)} started no task. It answered: ${toToolResult(result, script.received).text}`,
    );
  }

  async readResource(uri: string, options?: McpTestCallOptions): Promise<TestResourceResult> {
    const { result, script } = await this.converse('resources/read', { uri }, options);
    return { ...result, ...script.received } as TestResourceResult;
  }

  async getPrompt(
    name: string,
    args?: Record<string, string>,
    options?: McpTestCallOptions,
  ): Promise<TestPromptResult> {
    const { result, script } = await this.converse('prompts/get', { name, arguments: args }, options);
    return { ...result, ...script.received } as TestPromptResult;
  }

  /** The suggestions for an argument that begins with `value`. `others` are the arguments already filled in. */
  async complete(
    target: ({ prompt: string } | { resource: string }) & { argument: string },
    value: string,
    others?: Record<string, string>,
  ): Promise<string[]> {
    const { completion } = await this.request<{ completion: { values: string[] } }>('completion/complete', {
      ref:
        'prompt' in target
          ? { type: 'ref/prompt', name: target.prompt }
          : { type: 'ref/resource', uri: target.resource },
      argument: { name: target.argument, value },
      context: others && { arguments: others },
    });
    return completion.values;
  }

  /** All that this caller is shown, from every page and sorted by name, so that it suits a snapshot. */
  async catalog(): Promise<TestCatalog> {
    return {
      tools: await this.list('tools/list', 'tools'),
      resources: await this.list('resources/list', 'resources'),
      resourceTemplates: await this.list('resources/templates/list', 'resourceTemplates'),
      prompts: await this.list('prompts/list', 'prompts'),
    };
  }

  /** One request, and its result as it was sent. It follows no round and no task. */
  async request<T = JsonObject>(method: string, params: JsonObject = {}): Promise<T> {
    return (await this.connection.send(method, params, new Script(this.options.answers))) as T;
  }

  private async list<T extends { name: string }>(method: string, key: keyof TestCatalog): Promise<T[]> {
    const entries: T[] = [];
    let cursor: unknown;
    do {
      const page = await this.request(method, { cursor });
      entries.push(...(page[key] as T[]));
      cursor = page.nextCursor;
    } while (cursor !== undefined);
    return entries.sort((a, b) => a.name.localeCompare(b.name, 'en'));
  }

  private async converse(
    method: string,
    params: JsonObject,
    { answers, replay = this.options.replay }: McpTestCallOptions = {},
  ): Promise<{ result: Result; script: Script }> {
    const script = new Script({ ...this.options.answers, ...answers });
    let result = await this.connection.send(method, params, script, replay);
    while (result.resultType === 'input_required') {
      const inputResponses = await script.answerAll(result.inputRequests);
      const next = { ...params, inputResponses, requestState: result.requestState };
      result = await this.connection.send(method, next, script, replay);
    }
    return { result, script };
  }
}
