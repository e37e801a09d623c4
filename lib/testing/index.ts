export type { ContractCase } from './contract-case.js';
export { createMcpTestClient } from './create-mcp-test-client.js';
export type { McpTestClient } from './mcp-test.client.js';
export { McpTestError } from './mcp-test.error.js';
export { requestStateStoreContract } from './request-state-store.contract.js';
export { taskStoreContract } from './task-store.contract.js';
export type {
  AskedQuestion,
  McpTestCallOptions,
  McpTestClientOptions,
  TestAnswer,
  TestAnswers,
  TestCatalog,
  TestPromptResult,
  TestResourceResult,
  TestToolResult,
} from './test-client.types.js';
export type { McpTestTask, TestTaskState } from './test-task.js';
