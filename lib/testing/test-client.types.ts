import type { ContentBlock, Described, Role, ToolAnnotations } from '../protocol/content.types.js';
import type { ClientCapabilities, JsonObject, LogLevel } from '../protocol/protocol.types.js';
import type { JsonSchema } from '../schema/schema.types.js';

export interface AskedQuestion {
  key: string;
  /** `elicitation/create`, `sampling/createMessage` or `roots/list`. */
  method: string;
  message?: string;
  requestedSchema?: JsonSchema;
  url?: string;
  [param: string]: unknown;
}

/** `true` agrees and `false` declines. An object is a form's content, or the result of sampling or roots. */
export type TestAnswer = boolean | 'decline' | 'cancel' | JsonObject;

export type TestAnswers = Record<
  string,
  TestAnswer | ((question: AskedQuestion) => TestAnswer | Promise<TestAnswer>)
>;

export interface McpTestCallOptions {
  /** By the key of the question. */
  answers?: TestAnswers;
  /** Repeats rounds as retries do, so that an effect outside `once` and `onCommit` happens twice. */
  replay?: boolean;
}

export interface McpTestClientOptions extends McpTestCallOptions {
  /** The server's name, where the app has several. */
  server?: string;
  headers?: Record<string, string>;
  /** Becomes `request.user`, and stands in for an access token's claims. Guards still run. */
  user?: unknown;
  protocolVersion?: '2026-07-28' | '2025-11-25' | '2025-06-18' | '2025-03-26';
  /** Default: forms, pages, sampling, roots and tasks. */
  capabilities?: ClientCapabilities;
}

/** What reached the client on the way to a result. */
export interface Received {
  questions: AskedQuestion[];
  progress: { progress: number; total?: number; message?: string }[];
  logs: { level: LogLevel; data: unknown; logger?: string }[];
}

export interface TestToolResult<T = unknown> extends Received {
  content: ContentBlock[];
  /** The text blocks, one to a line. */
  text: string;
  structuredContent?: T;
  isError: boolean;
  _meta?: JsonObject;
  /** Set if the tool ran as a task. */
  taskId?: string;
}

export interface TestResourceResult extends Received {
  contents: { uri: string; mimeType?: string; text?: string; blob?: string; _meta?: JsonObject }[];
}

export interface TestPromptResult extends Received {
  description?: string;
  messages: { role: Role; content: ContentBlock }[];
}

type Listed<Fields> = (Described & { name: string } & Fields)[];

export interface TestCatalog {
  tools: Listed<{ inputSchema: JsonSchema; outputSchema?: JsonSchema; annotations?: ToolAnnotations }>;
  resources: Listed<{ uri: string; mimeType?: string }>;
  resourceTemplates: Listed<{ uriTemplate: string; mimeType?: string }>;
  prompts: Listed<{ arguments?: Listed<{ required?: boolean }> }>;
}
