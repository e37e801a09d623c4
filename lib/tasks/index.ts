export { McpTasksModule } from './mcp-tasks.module.js';
export { MemoryTaskStore } from './store/memory-task.store.js';
export { TaskContext } from './task.context.js';
export { Task, type TaskOptions } from './task.decorator.js';
export { type StoredTask, type TaskFields, TaskStore } from './store/task.store.js';
export type { McpTasksOptions, TaskContextHook } from './tasks.options.js';
