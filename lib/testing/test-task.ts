import { setTimeout } from 'node:timers/promises';
import { quote } from '../protocol/json.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import type { Connection } from './connection.js';
import { type Failure, McpTestError } from './mcp-test.error.js';
import type { Script } from './script.js';
import type { Received, TestToolResult } from './test-client.types.js';

export interface TestTaskState {
  status: 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';
  statusMessage?: string;
  inputRequests?: JsonObject;
  result?: Result;
  error?: Failure;
}

const MAX_PAUSE_MS = 250;

export function toToolResult<T>(result: Result, received: Received): TestToolResult<T> {
  const { content, structuredContent, isError = false, _meta } = result as Partial<TestToolResult<T>>;
  const blocks = content ?? [];
  const text = blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  return { content: blocks, text, structuredContent, isError, _meta, ...received };
}

/** A task that the test has started. */
export class McpTestTask<T = unknown> {
  constructor(
    readonly taskId: string,
    private readonly connection: Connection,
    private readonly script: Script,
  ) {}

  async get(): Promise<TestTaskState> {
    return (await this.send('tasks/get')) as unknown as TestTaskState;
  }

  async cancel(): Promise<void> {
    await this.send('tasks/cancel');
  }

  /** Answers the task's questions until it ends. Throws `McpTestError` if it fails or is cancelled. */
  async result(): Promise<TestToolResult<T>> {
    const { taskId, script } = this;
    for (let pause = 5; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
      const { status, statusMessage, inputRequests, result, error } = await this.get();
      if (result) return { ...toToolResult<T>(result, script.received), taskId };
      if (status === 'input_required')
        await this.send('tasks/update', { inputResponses: await script.answerAll(inputRequests) });
      else if (status === 'working') await setTimeout(pause);
      else throw new McpTestError(`Task ${quote(taskId)}`, error ?? { message: statusMessage ?? status });
    }
  }

  private send(method: string, params?: JsonObject): Promise<Result> {
    return this.connection.send(method, { taskId: this.taskId, ...params }, this.script);
  }
}
